#pragma once

#include "engine/steps/step.hpp"
#include "kernels/measure/measure.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "tetrefine/curve.hpp"

namespace tetrefine::BACKEND {

struct FullLanding {
  /// That of the step, if it has one.
  Measure* measure = nullptr;
  size_t max_cells = ~size_t{0};
  /// See `LandingTask`.
  Span<const Point> aims;
};

/// Lands the vertices that are due. Round those that are stranded it flips and moves, and they try
/// again, for as long as that helps. The values of cells go with them.
///
/// No step's constraints may be in use. Returns whether it has flipped or moved anything.
bool land_fully(Step& step, DeviceMesh& mesh, const FullLanding& task = {});

[[nodiscard]] StepResult curve(DeviceMesh& mesh, Claims& claims, const CurveOptions& options);
[[nodiscard]] StepResult set_order(DeviceMesh& mesh, Claims& claims, int order,
                                   const RefineOptions& options);

/// The two halves of `curve`.
void take_surfaces(DeviceMesh& mesh, const CurveOptions& options);
[[nodiscard]] StepResult land_all(DeviceMesh& mesh, Claims& claims, const StepOptions& options);

}  // namespace tetrefine::BACKEND
