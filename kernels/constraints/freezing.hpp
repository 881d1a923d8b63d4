#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Sets `DeviceMesh::frozen` from the groups that are to be, from Medit's required elements, and
/// from the other cells; but not from those that uniform refinement divides, if it is about to. The
/// mesh must have no gaps.
/// @throws InvalidInput for an unknown group.
void find_frozen(DeviceMesh& mesh, bool is_dividing = false);

/// Whether uniform refinement divides these cells too.
[[nodiscard]] inline bool is_divisible(const OtherCells& block) {
  return (block.shape == CellShape::prism || block.shape == CellShape::quadrangle) &&
         block.nodes_per_cell == block.corner_count();
}

/// For each vertex, whether it is a corner of a tetrahedron.
[[nodiscard]] Buffer<Byte> flag_corners(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
