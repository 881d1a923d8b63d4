#pragma once

#include <array>
#include <cmath>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

inline Point plus(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point times(double factor, Point a) { return {factor * a.x, factor * a.y, factor * a.z}; }
inline Point minus(Point a, Point b) { return plus(a, times(-1, b)); }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Point a) { return std::sqrt(dot(a, a)); }
inline Point unit(Point a) { return times(1 / length(a), a); }

/// Those of its rotation.
inline std::array<Point, 3> rows_of(const Period& period) {
  const std::array<double, 9>& r = period.rotation;
  return {{{r[0], r[1], r[2]}, {r[3], r[4], r[5]}, {r[6], r[7], r[8]}}};
}

}  // namespace tetrefine::io
