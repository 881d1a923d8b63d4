#pragma once

#include "kernels/geometry/projection.hpp"
#include "kernels/operations/insert/canonical_order.hpp"

namespace tetrefine::BACKEND {

/// Accurate for a needle too, as two close points make. Its normal is not, but that does no harm
/// over the short way from its nearest side.
DEVICE inline double distance_to_triangle(const Triangle& triangle, const Point& point) {
  const Point weights = weights_in_plane(triangle, point);
  const Point to_side = NearestSide(triangle, point).offset;
  if (weights.x < 0 || weights.y < 0 || weights.z < 0) return length(to_side);
  return fabs(dot(to_side, normal(triangle))) / length(normal(triangle));
}

/// The nearest to a point of the faces considered so far.
struct NearestFace {
  Point point;
  HalfFace face = no_index;
  double distance = infinity;

  DEVICE void consider(const MeshView& mesh, HalfFace other) {
    consider(mesh, other, distance_to_triangle(canonical_triangle(mesh, other), point));
  }

  DEVICE void consider(const MeshView& mesh, HalfFace other, double away) {
    if (face == no_index || away < distance ||
        (away == distance && face_precedes(mesh, other, face))) {
      face = other;
      distance = away;
    }
  }

  DEVICE void consider_surfaces_of(const MeshView& mesh, Index cell) {
    NO_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (mesh.is_surface(half_face(cell, k))) consider(mesh, half_face(cell, k));
    }
  }
};

}  // namespace tetrefine::BACKEND
