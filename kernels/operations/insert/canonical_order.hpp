#pragma once

// Corners and cells in an order that only their coordinates decide. Insertion computes and breaks
// ties in this order, so that neither rounding nor ties depend on how the mesh is numbered.

#include "kernels/geometry/ordering.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// Sorts a cell's corners, and exchanges the last two if it would otherwise be inverted.
template <class T, class Compare>
DEVICE Four<T> evenly_sorted_by(const Four<T>& corners, Compare is_before) {
  bool is_odd = false;
  const Four<T> c = sorted_by(corners, [&](const T& a, const T& b) {
    const bool exchanges = is_before(a, b);
    is_odd = is_odd != exchanges;
    return exchanges;
  });
  return is_odd ? Four<T>{c[0], c[1], c[3], c[2]} : c;
}

DEVICE inline Tetrahedron canonical(const Tetrahedron& tet) {
  return evenly_sorted_by(tet, [](const Point& a, const Point& b) { return precedes(a, b); });
}

/// Of an edge, a triangle or a cell.
DEVICE inline Simplex canonical(Span<const Point> points, const Simplex& simplex) {
  const auto is_before = [&](Index a, Index b) {
    return a != no_index && (b == no_index || precedes(points[a], points[b]));
  };
  return simplex[3] == no_index ? sorted_by(simplex, is_before)
                                : evenly_sorted_by(simplex, is_before);
}

DEVICE inline Triangle canonical_triangle(const MeshView& mesh, HalfFace face) {
  return mesh.triangle(canonical(mesh.points, mesh.vertices_of(face)));
}

DEVICE inline bool cell_precedes(const MeshView& mesh, Index cell, Index other) {
  const Simplex a = canonical(mesh.points, mesh.cells[cell].vertices);
  const Simplex b = canonical(mesh.points, mesh.cells[other].vertices);
  int k = 0;
  while (k < 3 && mesh.points[a[k]] == mesh.points[b[k]]) ++k;
  return precedes(mesh.points[a[k]], mesh.points[b[k]]);
}

/// By their cells, and then by the corners opposite.
DEVICE inline bool face_precedes(const MeshView& mesh, HalfFace a, HalfFace b) {
  if (cell_of(a) != cell_of(b)) return cell_precedes(mesh, cell_of(a), cell_of(b));
  const Simplex vertices = mesh.cells[cell_of(a)].vertices;
  return precedes(mesh.points[vertices[face_of(a)]], mesh.points[vertices[face_of(b)]]);
}

}  // namespace tetrefine::BACKEND
