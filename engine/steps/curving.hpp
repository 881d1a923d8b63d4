#pragma once

#include "engine/steps/step.hpp"
#include "kernels/measure/measure.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "tetrefine/curve.hpp"

namespace tetrefine::BACKEND {

/// Lands the vertices that are due. Round those that are stranded it flips and moves, and they try
/// again, for as long as that helps. The values of cells go with them.
///
/// No step's constraints may be in use, nor another measure than this one. Returns whether it has
/// flipped or moved anything.
bool land_fully(Step& step, DeviceMesh& mesh, Measure& measure, Span<const Point> aims = {});
bool land_fully(Step& step, DeviceMesh& mesh, Span<const Point> aims = {});

[[nodiscard]] StepResult curve(DeviceMesh& mesh, Claims& claims, const CurveOptions& options);
[[nodiscard]] StepResult set_order(DeviceMesh& mesh, int order);
[[nodiscard]] SurfaceFit surface_fit(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
