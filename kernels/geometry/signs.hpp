#pragma once

// The predicates for one attempt at an item. Once that is put off, their answers mean nothing.

#include "kernels/geometry/predicates.hpp"
#include "kernels/parallel/deferral.hpp"

namespace tetrefine::BACKEND {

DEVICE inline double value_if_decisive(QuickAttempt& attempt, const Estimate& estimate) {
  attempt.put_off_if(!estimate.is_decisive());
  return estimate.value;
}

DEVICE inline double orientation(QuickAttempt& attempt, const Tetrahedron& tet) {
  return value_if_decisive(attempt, estimate_orientation(tet));
}
DEVICE inline double orientation(LastAttempt& /*attempt*/, const Tetrahedron& tet) {
  return orientation(tet);
}

DEVICE inline double in_sphere(QuickAttempt& attempt, const Tetrahedron& tet, const Point& point) {
  return value_if_decisive(attempt, estimate_in_sphere(tet, point));
}
DEVICE inline double in_sphere(LastAttempt& /*attempt*/, const Tetrahedron& tet,
                               const Point& point) {
  return in_sphere(tet, point);
}

/// `side_of_face` for all four faces, but 0 for the one that is `skipped`.
template <class Attempt>
DEVICE Four<double> sides_of_faces(Attempt& attempt, const Tetrahedron& tet, const Point& point,
                                   int skipped = -1) {
  const Sides sides(tet, point);
  Four<double> values = sides.values;
  unsigned doubtful = 0;
  UNROLL
  for (int face = 0; face < 4; ++face) {
    if (face == skipped) values.set(face, 0);
    if (face != skipped && !(fabs(values[face]) > sides.error())) doubtful |= 1U << face;
  }
  if (attempt.put_off_if(doubtful != 0) || !Attempt::is_last) return values;
  NO_UNROLL
  for (; doubtful != 0; doubtful &= doubtful - 1) {
    values.set(lowest_bit(doubtful), side_of_face(tet, lowest_bit(doubtful), point));
  }
  return values;
}

/// Whether the point is in the positive cell or on its faces.
DEVICE inline bool contains(const Tetrahedron& tet, const Point& point) {
  LastAttempt attempt;
  const Four<double> sides = sides_of_faces(attempt, tet, point);
  return sides[0] >= 0 && sides[1] >= 0 && sides[2] >= 0 && sides[3] >= 0;
}

}  // namespace tetrefine::BACKEND
