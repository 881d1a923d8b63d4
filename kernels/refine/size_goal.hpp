#pragma once

#include "kernels/refine/goal.hpp"
#include "tetrefine/refine.hpp"

namespace tetrefine::BACKEND {

/// The goal of `Mesh::refine_to_size`. `points` are the target's, on the device. Assessing throws
/// `InvalidInput` at a bad size, and `TooLarge` if even `max_cells` would not make the job fit.
[[nodiscard]] std::unique_ptr<Goal> size_goal(DeviceMesh& mesh, const SizeTarget& target,
                                              Span<const Point> points, size_t max_cells);

}  // namespace tetrefine::BACKEND
