#pragma once

#include "kernels/geometry/predicates.hpp"
#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Walks from a cell towards a point. Returns the cell that holds it, or `no_index` if the
/// boundary is in the way or the walk is long: in a mesh that is not Delaunay it can circle.
DEVICE inline Index walk_to(const MeshView& mesh, Index start, const Point& point) {
  constexpr int longest_walk = 64;
  Index index = start;
  int entry = -1;
  for (int step = 0; step < longest_walk; ++step) {
    const Cell cell = mesh.cells[index];
    const Tetrahedron tet = mesh.tetrahedron(cell.vertices);
    bool is_inside = true;
    HalfFace exit = no_index;
    double deepest = 0;
    UNROLL
    for (int face = 0; face < 4; ++face) {
      const double side = face == entry ? 0 : side_of_face(tet, face, point);
      is_inside = is_inside && side >= 0;
      if (side < deepest && cell.neighbours[face] != no_index) {
        deepest = side;
        exit = cell.neighbours[face];
      }
    }
    if (is_inside) return index;
    if (exit == no_index) break;
    index = cell_of(exit);
    entry = face_of(exit);
  }
  return no_index;
}

/// For each point a cell that holds it exactly, or `no_index`. `bounds` is the mesh's box.
[[nodiscard]] Buffer<Index> locate_points(DeviceMesh& mesh, const Box& bounds,
                                          Span<const Point> points);

}  // namespace tetrefine::BACKEND
