#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Sets `DeviceMesh::frozen` from the groups that are to be, from Medit's required elements, and
/// from the other cells; but not from those that uniform refinement divides, if it is about to. The
/// mesh must have no gaps.
/// @throws InvalidInput for an unknown group.
void find_frozen(DeviceMesh& mesh, bool is_dividing = false, const Buffer<Simplex>& also = {});

/// Those of a group, which are none if it has only other cells.
/// @throws InvalidInput for an unknown group.
[[nodiscard]] Buffer<Simplex> simplices_to_freeze(DeviceMesh& mesh, const std::string& group);

[[nodiscard]] inline bool is_divisible(const OtherCells& block) {
  return (block.shape == CellShape::prism || block.shape == CellShape::quadrangle) &&
         block.nodes_per_cell == block.corner_count();
}
/// Whether uniform refinement divides these cells too. Any frozen group may be among them.
[[nodiscard]] inline bool is_divided(const DeviceMesh& mesh, const OtherCells& block) {
  return mesh.frozen_groups.empty() && is_divisible(block);
}

/// For each vertex, whether it is a corner of a tetrahedron.
[[nodiscard]] Buffer<Byte> flag_corners(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
