#pragma once

// Corners and cells in an order that only their coordinates decide. Insertion computes and breaks
// ties in this order, so that neither rounding nor ties depend on how the mesh is numbered.

#include "kernels/geometry/ordering.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// Sorts a cell's corners, and exchanges the last two if it would otherwise be inverted.
DEVICE inline Tetrahedron canonical(const Tetrahedron& tet) {
  bool is_odd = false;
  const Tetrahedron c = sorted_by(tet, [&](const Point& a, const Point& b) {
    const bool exchanges = precedes(a, b);
    is_odd = is_odd != exchanges;
    return exchanges;
  });
  return is_odd ? Tetrahedron{c[0], c[1], c[3], c[2]} : c;
}

/// The same for the vertices of an edge, a triangle or a cell. It counts the corners before each,
/// since in a sort each read would wait for the last.
DEVICE inline Simplex canonical(Span<const Point> points, const Simplex& simplex) {
  const auto at = [&](int k) {
    return simplex[k] == no_index ? Point{infinity} : points[simplex[k]];
  };
  const Tetrahedron corners{at(0), at(1), at(2), at(3)};
  Four<int> places{};
  bool is_odd = false;
  UNROLL
  for (int edge = 0; edge < 6; ++edge) {
    const int a = edge_corner(edge, 0);
    const int b = edge_corner(edge, 1);
    const bool exchanges = precedes(corners[b], corners[a]);
    places.values[a] += exchanges ? 1 : 0;
    places.values[b] += exchanges ? 0 : 1;
    is_odd = is_odd != exchanges;
  }
  const int turn = is_odd && simplex[3] != no_index ? 1 : 0;
  const auto vertex_in = [&](int place) { return simplex[places.find(place)]; };
  return {vertex_in(0), vertex_in(1), vertex_in(2 + turn), vertex_in(3 - turn)};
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
