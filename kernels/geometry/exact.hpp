#pragma once

// The determinants of the predicates, in exact integer arithmetic.
//
// Most nearly degenerate input has coordinates of like magnitude, which become 62-bit integers
// under one common scale. Any other input, subnormals included, is expanded into products of raw
// coordinates and summed in a long accumulator. Neither way can underflow.

#include "kernels/geometry/vector.hpp"
#include "kernels/geometry/wide_integer.hpp"

namespace tetrefine::BACKEND::exact {

/// The binary places that some coordinates occupy.
struct Places {
  int lowest = 1024;
  int top = -1074;

  DEVICE Places(const Point* points, int count) {
    for (int i = 0; i < 3 * count; ++i) {
      const Dyadic value(coordinate(points[i / 3], i % 3));
      if (value.mantissa == 0) continue;
      lowest = std::min(lowest, value.exponent);
      top = std::max(top, value.top());
    }
  }

  /// Whether differences fit in 62 bits and a sign, once scaled by `2^-lowest`.
  [[nodiscard]] DEVICE bool fit_integers() const { return top - lowest <= 61; }

  [[nodiscard]] DEVICE std::int64_t scaled(double value) const {
    const Dyadic parts(value);
    return parts.mantissa == 0 ? 0
                               : parts.mantissa * (std::int64_t{1} << (parts.exponent - lowest));
  }
};

struct IntegerVector {
  std::int64_t x, y, z;
};

DEVICE inline IntegerVector difference(const Places& places, const Point& a, const Point& b) {
  return {places.scaled(a.x) - places.scaled(b.x), places.scaled(a.y) - places.scaled(b.y),
          places.scaled(a.z) - places.scaled(b.z)};
}

template <int Limbs>
DEVICE WideInteger<Limbs> determinant(const IntegerVector& a, const IntegerVector& b,
                                      const IntegerVector& c) {
  using Wide = WideInteger<Limbs>;
  Wide sum = Wide(__int128_t{b.y} * c.z - __int128_t{b.z} * c.y) * a.x;
  sum += Wide(__int128_t{b.z} * c.x - __int128_t{b.x} * c.z) * a.y;
  sum += Wide(__int128_t{b.x} * c.y - __int128_t{b.y} * c.x) * a.z;
  return sum;
}

/// Adds `factor * 2^exponent` times the orientation of four points, as its 24 products.
DEVICE OUT_OF_LINE inline void add_orientation(LongAccumulator& sum, const Point* points,
                                               __int128_t factor, int exponent) {
  NO_UNROLL
  for (int face = 0; face < 4; ++face) {
    NO_UNROLL
    for (int term = 0; term < 6; ++term) {
      // The first three terms take the axes in an even order, the others in an odd one.
      const int step = term < 3 ? 1 : 2;
      LongAccumulator::Term product(term < 3 ? factor : -factor);
      int scale = exponent;
      bool is_zero = false;
      NO_UNROLL
      for (int k = 0; k < 3; ++k) {
        const Dyadic value(coordinate(points[face_corner(face, k)], (term + k * step) % 3));
        product = product * value.mantissa;
        scale += value.exponent;
        is_zero = is_zero || value.mantissa == 0;
      }
      if (!is_zero) sum.add(product, scale);
    }
  }
}

/// Six times the signed volume, with its exact sign and to nearly full precision.
DEVICE OUT_OF_LINE inline double orientation(Point a, Point b, Point c, Point d) {
  const Point points[4] = {a, b, c, d};
  const Places places(points, 4);
  if (places.fit_integers()) {
    WideInteger<3> value = determinant<3>(difference(places, b, a), difference(places, c, a),
                                          difference(places, d, a));
    return limbs_to_double(value.limbs, 3, 3 * places.lowest);
  }
  LongAccumulator sum(3 * places.lowest, 3 * places.top);
  add_orientation(sum, points, 1, 0);
  return sum.take_value();
}

/// Over the corners, the squared distance from `points[4]` times its barycentric numerator.
DEVICE inline double in_sphere_by_integers(const Point* points, const Places& places) {
  IntegerVector rows[4];
  for (int i = 0; i < 4; ++i) rows[i] = difference(places, points[i], points[4]);
  WideInteger<5> sum(0);
  NO_UNROLL
  for (int i = 0; i < 4; ++i) {
    const WideInteger<5> weight =
        determinant<5>(rows[face_corner(i, 0)], rows[face_corner(i, 1)], rows[face_corner(i, 2)]);
    sum += weight * rows[i].x * rows[i].x;
    sum += weight * rows[i].y * rows[i].y;
    sum += weight * rows[i].z * rows[i].z;
  }
  return limbs_to_double(sum.limbs, 5, 5 * places.lowest);
}

/// The same sum with distances taken from the origin, which adds a term for the fifth point.
DEVICE inline double in_sphere_by_products(const Point* points, const Places& places) {
  LongAccumulator sum(5 * places.lowest, 5 * places.top);
  NO_UNROLL
  for (int i = 0; i < 5; ++i) {
    Point others[4];
    for (int k = 0; k < 4; ++k) others[k] = points[k == i ? 4 : k];
    NO_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Dyadic value(coordinate(points[i], axis));
      const __int128_t square = __int128_t{value.mantissa} * value.mantissa;
      if (square != 0) add_orientation(sum, others, i == 4 ? -square : square, 2 * value.exponent);
    }
  }
  return sum.take_value();
}

/// Positive if `e` is inside the sphere of the positive cell `abcd`, and 0 if it is on it.
DEVICE OUT_OF_LINE inline double in_sphere(Point a, Point b, Point c, Point d, Point e) {
  const Point points[5] = {a, b, c, d, e};
  const Places places(points, 5);
  return places.fit_integers() ? in_sphere_by_integers(points, places)
                               : in_sphere_by_products(points, places);
}

}  // namespace tetrefine::BACKEND::exact
