#pragma once

#include "kernels/geometry/projection.hpp"
#include "kernels/mesh/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// The nearest to a point of the faces considered so far.
struct NearestFace {
  Point point;
  HalfFace face = no_index;
  double distance = infinity;

  DEVICE void consider(const MeshView& mesh, HalfFace other) {
    const double away = length(offset_to_triangle(mesh.triangle(mesh.vertices_of(other)), point));
    if (face == no_index || away < distance) {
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
