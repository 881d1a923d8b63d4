#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// A cell's links, once each cell has gone to its slot.
DEVICE inline Four<HalfFace> relinked(Four<HalfFace> neighbours, Span<const Index> slots) {
  for (HalfFace& other : neighbours.values) {
    if (other != no_index) other = half_face(slots[cell_of(other)], face_of(other));
  }
  return neighbours;
}

/// Puts the cells of a mesh with no gaps in the order of their vertices along a curve, so that
/// neighbours share memory. If it throws, nothing changes.
void sort_cells(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
