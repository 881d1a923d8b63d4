#pragma once

// Exact signs for all coordinates up to `max_coordinate`: a floating-point estimate where its
// error bound decides, and exact arithmetic where it does not.

#include "kernels/device/bits.hpp"
#include "kernels/geometry/double_double.hpp"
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

/// Whether the offsets of some corners from a point are exact, and small multiples of one power of
/// two, as on a grid. Then nothing in a determinant of them is rounded.
DEVICE inline bool are_small_integers(const Tetrahedron& corners, const Point& origin) {
  double most = 0;
  UNROLL
  for (int i = 0; i < 4; ++i) most = std::max(most, largest_coordinate(corners[i] - origin));
  // Adding this leaves 9 bits of the largest. Five such factors, in 72 products, take under 53.
  const double shift = 0x1.8p44 * bits_as<double>(bits_as<Word>(most) & (Word{0x7FF} << 52));
  const auto fits = [&](double to, double from) {
    const DoubleDouble offset = exact_sum(to, -from);
    return offset.low == 0 && (offset.high + shift) - shift == offset.high;
  };
  bool all_fit = most > 0x1p-150;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    all_fit = all_fit && fits(corners[i].x, origin.x) && fits(corners[i].y, origin.y) &&
              fits(corners[i].z, origin.z);
  }
  return all_fit;
}

/// The orientation to 40 bits or more. Twice the digits settle nearly all cells that are flat only
/// to within rounding, at a fraction of the cost of integers.
DEVICE OUT_OF_LINE inline double accurate_orientation(Point a, Point b, Point c, Point d) {
  const Point u = b - a;
  const Point v = c - a;
  const Point w = d - a;
  if (are_small_integers({a, b, c, d}, a)) return dot(u, cross(v, w));
  const auto lost = [&](const Point& p) {
    return Point{exact_sum(p.x, -a.x).low, exact_sum(p.y, -a.y).low, exact_sum(p.z, -a.z).low};
  };
  const auto minor_of = [](double p, double q, double r, double s) {
    return exact_product(p, q) + exact_product(-r, s);
  };
  const DoubleDouble sum = u.x * minor_of(v.y, w.z, v.z, w.y) + u.y * minor_of(v.z, w.x, v.x, w.z) +
                           u.z * minor_of(v.x, w.y, v.y, w.x);
  const double correction =
      dot(lost(b), cross(v, w)) + dot(lost(c), cross(w, u)) + dot(lost(d), cross(u, v));
  const double value = sum.high + (sum.low + correction);
  // Apart from its last rounding, the value is off by under 2^-99 of the magnitude.
  if (fabs(value) > 0x1p-58 * Determinant(u, v, w).magnitude + 0x1p-800) return value;
  return exact::orientation(a, b, c, d);
}

/// Six times the signed volume. Only its sign is exact: positive if corners 0, 1 and 2 turn
/// anticlockwise seen from corner 3.
DEVICE inline double orientation(const Tetrahedron& tet) {
  const Estimate estimate = estimate_orientation(tet);
  if (estimate.is_decisive()) return estimate.value;
  return accurate_orientation(tet[0], tet[1], tet[2], tet[3]);
}

/// Positive if the point is on the inner side of a face of a positive cell, 0 if in its plane.
DEVICE inline double side_of_face(const Tetrahedron& tet, int face, const Point& point) {
  return orientation(tet.with(face, point));
}

/// Estimates of `side_of_face` for all four faces, which share most of the work. They are also the
/// numerators of the point's barycentric weights.
struct Sides {
  /// The corners, as seen from the point.
  Tetrahedron rows;
  Four<double> values;
  /// Along each axis, no less than the cell's extent.
  Point spread;

  DEVICE Sides(const Tetrahedron& tet, const Point& point)
      : rows{tet[0] - point, tet[1] - point, tet[2] - point, tet[3] - point},
        spread((absolute(rows[0]) + absolute(rows[1])) + (absolute(rows[2]) + absolute(rows[3]))) {
    const auto& [a, b, c, d] = rows.values;
    const auto area = [](const Point& p, const Point& q) { return p.x * q.y - q.x * p.y; };
    const double ab = area(a, b), ac = area(a, c), ad = area(a, d);
    const double bc = area(b, c), bd = area(b, d), cd = area(c, d);
    values = {b.z * cd - c.z * bd + d.z * bc, c.z * ad - a.z * cd - d.z * ac,
              a.z * bd - b.z * ad + d.z * ab, b.z * ac - a.z * bc - c.z * ab};
  }

  /// No less than the sum of the magnitudes of any value's products.
  [[nodiscard]] DEVICE double magnitude() const { return spread.x * spread.y * spread.z; }
  [[nodiscard]] DEVICE double error() const { return 0x1p-49 * magnitude() + 0x1p-860; }
};

/// `estimate_in_sphere` with a tighter bound, which matters where the corners' distances differ
/// widely.
DEVICE OUT_OF_LINE inline Estimate tight_in_sphere(Tetrahedron tet, Point point) {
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
  return {value, 0x1p-48 * magnitude + 0x1p-1000 * reach * reach};
}

/// A corner on the shortest edge.
DEVICE inline int most_crowded_corner(const Tetrahedron& tet) {
  int corner = 0;
  double least = infinity;
  UNROLL
  for (int edge = 0; edge < 6; ++edge) {
    const double span = largest_coordinate(tet[edge_corner(edge, 0)] - tet[edge_corner(edge, 1)]);
    if (span < least) corner = edge_corner(edge, 0);
    least = std::min(least, span);
  }
  return corner;
}

DEVICE OUT_OF_LINE inline double careful_in_sphere(Point a, Point b, Point c, Point d,
                                                   Point point) {
  const Tetrahedron tet{a, b, c, d};
  const Estimate estimate = tight_in_sphere(tet, point);
  if (estimate.is_decisive() || are_small_integers(tet, point)) return estimate.value;
  // Offsets from a far point lose a short edge, and those from its end do not. Exchanging the two
  // only turns the sign.
  const int corner = most_crowded_corner(tet);
  const Estimate exchanged = tight_in_sphere(tet.with(corner, point), tet[corner]);
  return exchanged.is_decisive() ? -exchanged.value : exact::in_sphere(a, b, c, d, point);
}

DEVICE inline Estimate estimate_in_sphere(const Tetrahedron& tet, const Point& point) {
  const Sides sides(tet, point);
  double value = 0;
  double lifts = 0;
  UNROLL
  for (int i = 0; i < 4; ++i) {
    const double lift = dot(sides.rows[i], sides.rows[i]);
    value += lift * sides.values[i];
    lifts += lift;
  }
  return {value, 0x1p-48 * sides.magnitude() * lifts + 0x1p-1000 * (1 + lifts) * (1 + lifts)};
}

/// Positive if the point is inside the sphere through a positive cell, and 0 if it is on it.
DEVICE inline double in_sphere(const Tetrahedron& tet, const Point& point) {
  const Estimate estimate = estimate_in_sphere(tet, point);
  return estimate.is_decisive() ? estimate.value
                                : careful_in_sphere(tet[0], tet[1], tet[2], tet[3], point);
}

}  // namespace tetrefine::BACKEND
