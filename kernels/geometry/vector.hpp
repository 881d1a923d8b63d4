#pragma once

// Only + - * / and sqrt are used on coordinates: they round alike on every back end.

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/geometry/four.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

using Tetrahedron = Four<Point>;

struct Triangle {
  Point a, b, c;
};

HOST_DEVICE inline Point operator+(const Point& a, const Point& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HOST_DEVICE inline Point operator-(const Point& a, const Point& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HOST_DEVICE inline Point operator*(double scale, const Point& a) {
  return {scale * a.x, scale * a.y, scale * a.z};
}
HOST_DEVICE inline double dot(const Point& a, const Point& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HOST_DEVICE inline Point cross(const Point& a, const Point& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HOST_DEVICE inline Point absolute(const Point& a) { return {fabs(a.x), fabs(a.y), fabs(a.z)}; }

/// Smaller squares are at risk of underflow, and are taken of vectors that are scaled up.
inline constexpr double tiny_square = 0x1p-900;

HOST_DEVICE inline double length(const Point& a) {
  if (dot(a, a) < tiny_square) return 0x1p-600 * sqrt(dot(0x1p600 * a, 0x1p600 * a));
  return sqrt(dot(a, a));
}
/// 0 stays 0.
HOST_DEVICE inline Point unit(const Point& a) {
  const double size = length(a);
  return size > 0 ? Point{a.x / size, a.y / size, a.z / size} : Point{};
}
HOST_DEVICE inline double squared_distance(const Point& a, const Point& b) {
  return dot(a - b, a - b);
}
HOST_DEVICE inline double distance(const Point& a, const Point& b) { return length(a - b); }
HOST_DEVICE inline bool is_longer_than(const Point& a, double limit) {
  if (limit * limit < tiny_square)
    return dot(0x1p600 * a, 0x1p600 * a) > (0x1p600 * limit) * (0x1p600 * limit);
  return dot(a, a) > limit * limit;
}
HOST_DEVICE inline double coordinate(const Point& a, int axis) {
  return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
HOST_DEVICE inline double largest_coordinate(const Point& a) {
  return std::max(fabs(a.x), std::max(fabs(a.y), fabs(a.z)));
}

/// Whether the predicates can take the point. It fails for NaN.
HOST_DEVICE inline bool is_in_range(const Point& a) {
  return fabs(a.x) <= max_coordinate && fabs(a.y) <= max_coordinate && fabs(a.z) <= max_coordinate;
}

HOST_DEVICE inline Triangle face_of(const Tetrahedron& tet, int face) {
  return {tet[face_corner(face, 0)], tet[face_corner(face, 1)], tet[face_corner(face, 2)]};
}

/// The normal whose length is twice the area.
HOST_DEVICE inline Point normal(const Triangle& t) { return cross(t.b - t.a, t.c - t.a); }

HOST_DEVICE inline Point centroid(const Tetrahedron& tet) {
  return 0.25 * ((tet[0] + tet[1]) + (tet[2] + tet[3]));
}

}  // namespace tetrefine::BACKEND
