#pragma once

#include "kernels/check/nearness.hpp"
#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {

/// The corners of a cell's faces on the boundary.
DEVICE inline Corners open_corners(const Cell& cell) {
  const unsigned faces = cell.neighbours.matches(no_index);
  return faces == 0 ? 0 : (faces & (faces - 1)) == 0 ? all_corners ^ faces : all_corners;
}

/// The box round those faces, taken as straight.
DEVICE inline Box open_box(const MeshView& mesh, Index cell) {
  const Corners corners = open_corners(mesh.cells[cell]);
  Box box;
  for (int k = 0; k < 4; ++k) {
    if (has_bit(corners, k)) box.add(box_of(mesh.points[mesh.cells[cell].vertices[k]]));
  }
  return box;
}

/// The tree of the cells that have faces on the boundary, bounded by those faces.
[[nodiscard]] inline BoxTree build_skin(Device& device, const MeshView& mesh) {
  Buffer<Index> cells = select(device, "skin", mesh.cells.size(), [=] DEVICE(Index cell) {
    return open_corners(mesh.cells[cell]) != 0;
  });
  return build_box_tree(device, std::move(cells), [=] DEVICE(Index cell) -> Box {
    return widened(open_box(mesh, cell), bulge_of(mesh, cell));
  });
}

}  // namespace tetrefine::BACKEND
