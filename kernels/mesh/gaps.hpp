#pragma once

// A rewrite that makes fewer cells than it takes leaves gaps. They stay until the mesh is compacted
// for another operation, so that no cell moves far, and each names a cell near where it was.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// `vertex` is any vertex, so that code which passes over all cells reads nothing amiss.
DEVICE inline Cell gap_near(Index cell, Index vertex) {
  return {{vertex, vertex, vertex, vertex}, {cell, cell, cell, cell}};
}

DEVICE inline bool is_gap(const Cell& cell) { return cell.vertices[0] == cell.vertices[1]; }

/// The cell in a slot, or if that is a gap by now, one near it.
DEVICE inline Index cell_near(const MeshView& mesh, Index slot) {
  while (is_gap(mesh.cells[slot])) slot = mesh.cells[slot].neighbours[0];
  return slot;
}

/// Moves the last cells into the gaps.
void close_gaps(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
