#pragma once

// Rounds leave some tidying to the end of their step.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] bool is_settled(const DeviceMesh& mesh);

/// Closes the gaps, and puts the stored elements in order.
void compact_elements(DeviceMesh& mesh);

/// The same, and drops the removed vertices. Operations that follow in the same step find all their
/// numbers changed.
void compact(DeviceMesh& mesh);

/// The same, and restores the scale, gives every edge of a second-order mesh its node, and remaps
/// the cells' values. If either throws, it can be called again.
void settle(DeviceMesh& mesh);

/// For reading a mesh in the middle of a step.
[[nodiscard]] DeviceMesh settled_copy(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
