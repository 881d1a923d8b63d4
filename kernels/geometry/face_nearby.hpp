#pragma once

#include "kernels/geometry/projection.hpp"

namespace tetrefine::BACKEND {

/// A face of a cell, and the way from a point to it.
struct FaceNearby {
  int face = 0;
  Point offset{infinity, 0, 0};

  [[nodiscard]] DEVICE double squared_distance() const { return dot(offset, offset); }
};

DEVICE OUT_OF_LINE inline FaceNearby nearest_face_of(Tetrahedron tet, Point point) {
  FaceNearby nearest;
  NO_UNROLL
  for (int face = 0; face < 4; ++face) {
    const Point offset = offset_to_triangle(face_of(tet, face), point);
    if (length(offset) < length(nearest.offset)) nearest = {face, offset};
  }
  return nearest;
}

}  // namespace tetrefine::BACKEND
