#pragma once

#include "engine/steps/step.hpp"
#include "kernels/constraints/constraints.hpp"
#include "kernels/measure/measure.hpp"

namespace tetrefine::BACKEND {

/// These may come at any point of a step.
void flip_and_smooth(Step& step, DeviceMesh& mesh, Constraints& constraints, Measure& measure,
                     double aim);
void collapse_short_edges(Step& step, DeviceMesh& mesh, Constraints& constraints, Measure& measure,
                          double min_quality);

/// See the functions of these names in `Mesh`.
[[nodiscard]] ImproveResult improve(DeviceMesh& mesh, Claims& claims,
                                    const ImproveOptions& options);

[[nodiscard]] StepResult coarsen(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                                 const CoarsenOptions& options);

}  // namespace tetrefine::BACKEND
