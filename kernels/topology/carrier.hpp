#pragma once

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/projection.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// The weights that give a point from the vertices of its carrier: the cell, triangle or edge that
/// holds it.
template <class Attempt>
DEVICE Four<double> weights_on(Attempt& attempt, const MeshView& mesh, const Simplex& carrier,
                               const Point& point) {
  if (vertex_count_of(carrier) == 4) return barycentric(attempt, mesh.tetrahedron(carrier), point);
  if (vertex_count_of(carrier) == 3) {
    const Point weights = weights_in_plane(mesh.triangle(carrier), point);
    return {weights.x, weights.y, weights.z, 0};
  }
  const double along = fraction_along(mesh.points[carrier[0]], mesh.points[carrier[1]], point);
  return {1 - along, along, 0, 0};
}

}  // namespace tetrefine::BACKEND
