#pragma once

// The cells that share an edge or a face.

#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// Calls `visit(index, cell)` for each cell round an edge of `start`, however many there are and
/// in however many fans. Stops, and returns false, as soon as `visit` returns false.
template <class Visit>
DEVICE bool visit_shell(const MeshView& mesh, Index start, const Simplex& edge, Visit visit) {
  const Span<const Index> listed = mesh.pinched_edges.cells_round(edge);
  if (!listed.empty()) {
    for (const Index index : listed) {
      if (!visit(index, Cell(mesh.cells[index]))) return false;
    }
    return true;
  }

  // The two faces on the edge are opposite the other two corners.
  const auto faces_on_edge = [&](const Cell& cell) {
    return all_corners ^ cell.vertices.matches(edge[0]) ^ cell.vertices.matches(edge[1]);
  };
  Cell cell = mesh.cells[start];
  unsigned exits = faces_on_edge(cell);
  // If the walk meets the boundary, the rest of the fan lies the other way.
  HalfFace other_way = cell.neighbours[lowest_bit(exits & (exits - 1))];
  for (Index index = start;;) {
    if (!visit(index, cell)) return false;
    HalfFace entry = cell.neighbours[lowest_bit(exits)];
    if (entry == no_index) {
      entry = other_way;
      other_way = no_index;
    }
    if (entry == no_index || cell_of(entry) == start) return true;
    index = cell_of(entry);
    cell = mesh.cells[index];
    exits = faces_on_edge(cell) ^ (1U << face_of(entry));
  }
}

/// The same for the cells that share `support`: `start` itself, or one of its faces or edges.
template <class Visit>
DEVICE bool visit_cells_on(const MeshView& mesh, Index start, const Simplex& support, Visit visit) {
  const int vertices = vertex_count_of(support);
  if (vertices == 2) return visit_shell(mesh, start, support, visit);
  const Cell cell = mesh.cells[start];
  if (!visit(start, cell)) return false;
  if (vertices == 4) return true;
  const HalfFace other = cell.neighbours[lowest_bit(~corners_of(cell.vertices, support))];
  return other == no_index || visit(cell_of(other), Cell(mesh.cells[cell_of(other)]));
}

}  // namespace tetrefine::BACKEND
