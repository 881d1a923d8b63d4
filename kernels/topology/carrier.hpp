#pragma once

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/projection.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// Those of a thin triangle lose their digits, and then miss the point along its longest side.
DEVICE inline Four<double> weights_on(const Triangle& t, const Point& point) {
  const Point first = weights_in_plane(t, point);
  const Point miss = first.x * (t.a - point) + first.y * (t.b - point) + first.z * (t.c - point);
  const Tetrahedron corners{t.a, t.b, t.c, t.a};
  int side = 0;
  for (int k = 1; k < 3; ++k) {
    if (squared_distance(corners[k], corners[k + 1]) >
        squared_distance(corners[side], corners[side + 1]))
      side = k;
  }
  const Point along = corners[side + 1] - corners[side];
  const double excess = dot(miss, along) / dot(along, along);
  const Four<double> weights{first.x, first.y, first.z, 0};
  const int end = (side + 1) % 3;
  return weights.with(side, weights[side] + excess).with(end, weights[end] - excess);
}

/// The weights that give a point from the vertices of its carrier: the cell, triangle or edge that
/// holds it.
template <class Attempt>
DEVICE Four<double> weights_on(Attempt& attempt, const MeshView& mesh, const Simplex& carrier,
                               const Point& point) {
  if (vertex_count_of(carrier) == 4) return barycentric(attempt, mesh.tetrahedron(carrier), point);
  if (vertex_count_of(carrier) == 3) return weights_on(mesh.triangle(carrier), point);
  const double along = fraction_along(mesh.points[carrier[0]], mesh.points[carrier[1]], point);
  return {1 - along, along, 0, 0};
}

}  // namespace tetrefine::BACKEND
