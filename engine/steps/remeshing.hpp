#pragma once

#include "engine/steps/step.hpp"
#include "kernels/operations/remesh/worklist.hpp"

namespace tetrefine::BACKEND {

/// These may come at any point of a step.
void flip_and_smooth(Step& step, Worklist worklist, double aim);
void collapse_short_edges(Step& step, Worklist worklist, double min_quality);

/// See the functions of these names in `Mesh`.
[[nodiscard]] ImproveResult improve(DeviceMesh& mesh, Claims& claims,
                                    const ImproveOptions& options);

[[nodiscard]] StepResult coarsen(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                                 const CoarsenOptions& options);

}  // namespace tetrefine::BACKEND
