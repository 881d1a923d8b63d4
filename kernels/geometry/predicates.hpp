#pragma once

// Exact signs for all coordinates up to `max_coordinate`: a floating-point estimate where its
// error bound decides, and exact arithmetic where it does not.

#include "kernels/geometry/exact.hpp"
#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// A floating-point value, and a bound on its distance from the true one.
struct Estimate {
  double value;
  double error;

  [[nodiscard]] DEVICE bool is_decisive() const { return fabs(value) > error; }
};

/// The determinant of three rows, and the sum of its six products' magnitudes.
struct Determinant {
  double value;
  double magnitude;

  DEVICE Determinant(const Point& u, const Point& v, const Point& w) {
    const Point plus{v.y * w.z, v.z * w.x, v.x * w.y};
    const Point minus{v.z * w.y, v.x * w.z, v.y * w.x};
    value = dot(u, plus - minus);
    magnitude = dot(absolute(u), absolute(plus) + absolute(minus));
  }
};

DEVICE inline Estimate estimate_orientation(const Tetrahedron& tet) {
  const Determinant determinant(tet[1] - tet[0], tet[2] - tet[0], tet[3] - tet[0]);
  // Each product meets 8 roundings of 2^-53. An underflow loses 2^-1075, times at most 2^201.
  return {determinant.value, 0x1p-49 * determinant.magnitude + 0x1p-860};
}

/// Six times the signed volume. Only its sign is exact: positive if corners 0, 1 and 2 turn
/// anticlockwise seen from corner 3.
DEVICE inline double orientation(const Tetrahedron& tet) {
  const Estimate estimate = estimate_orientation(tet);
  if (estimate.is_decisive()) return estimate.value;
  return exact::orientation(tet[0], tet[1], tet[2], tet[3]);
}

/// Positive if the point is on the inner side of a face of a positive cell, 0 if in its plane.
DEVICE inline double side_of_face(const Tetrahedron& tet, int face, const Point& point) {
  return orientation(tet.with(face, point));
}

/// Whether the point is in the positive cell or on its faces.
DEVICE inline bool contains(const Tetrahedron& tet, const Point& point) {
  for (int face = 0; face < 4; ++face) {
    if (side_of_face(tet, face, point) < 0) return false;
  }
  return true;
}

/// Positive if the point is inside the sphere through a positive cell, and 0 if it is on it.
DEVICE inline double in_sphere(const Tetrahedron& tet, const Point& point) {
  const Tetrahedron rows{tet[0] - point, tet[1] - point, tet[2] - point, tet[3] - point};
  double value = 0;
  double magnitude = 0;
  double reach = 1;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    const Triangle face = face_of(rows, i);
    const Determinant weight(face.a, face.b, face.c);
    const double lift = dot(rows[i], rows[i]);
    value += lift * weight.value;
    magnitude += lift * weight.magnitude;
    reach += lift;
  }
  // Each product meets 17 roundings. An underflow is scaled by at most three coordinates.
  const Estimate estimate{value, 0x1p-48 * magnitude + 0x1p-1000 * reach * reach};
  if (estimate.is_decisive()) return value;
  return exact::in_sphere(tet[0], tet[1], tet[2], tet[3], point);
}

}  // namespace tetrefine::BACKEND
