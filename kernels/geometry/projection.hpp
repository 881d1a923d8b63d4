#pragma once

// The nearest points of segments and triangles. They are computed as offsets from the query
// point, so that a far origin costs no precision until the very last addition.

#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// How far along the segment its nearest point to `point` is, from 0 to 1.
DEVICE inline double fraction_along(const Point& a, const Point& b, const Point& point) {
  const double along = dot(point - a, b - a);
  const double whole = dot(b - a, b - a);
  return along <= 0 ? 0 : along >= whole ? 1 : along / whole;
}

DEVICE inline Point offset_to_segment(const Point& a, const Point& b, const Point& point) {
  return (a - point) + fraction_along(a, b, point) * (b - a);
}

/// The nearest point of the segment. It has exactly any coordinate that the ends share.
DEVICE inline Point project_onto_segment(const Point& a, const Point& b, const Point& point) {
  return a + fraction_along(a, b, point) * (b - a);
}

/// The weights on the corners that give the point's foot in the triangle's plane, or three
/// negative ones if the triangle is too thin to have a plane.
DEVICE inline Point weights_in_plane(const Triangle& t, const Point& point) {
  const Point n = normal(t);
  const Point a = t.a - point;
  const Point b = t.b - point;
  const Point c = t.c - point;
  const Point areas{dot(n, cross(b, t.c - t.b)), dot(n, cross(c, t.a - t.c)),
                    dot(n, cross(a, t.b - t.a))};
  const double total = areas.x + areas.y + areas.z;
  if (!(total > 0)) return {-1, -1, -1};
  return {areas.x / total, areas.y / total, areas.z / total};
}

/// The side of a triangle that is nearest to a point. Side `k` runs from corner `k` to the next.
struct NearestSide {
  int side = 0;
  Point offset;

  DEVICE NearestSide(const Triangle& t, const Point& point)
      : offset(offset_to_segment(t.a, t.b, point)) {
    consider(1, offset_to_segment(t.b, t.c, point));
    consider(2, offset_to_segment(t.c, t.a, point));
  }

 private:
  DEVICE void consider(int other_side, const Point& other) {
    if (dot(other, other) < dot(offset, offset)) {
      side = other_side;
      offset = other;
    }
  }
};

/// The weights on a triangle's corners that give its nearest point.
DEVICE inline Point weights_of_nearest(const Triangle& triangle, const Point& point) {
  const Point inside = weights_in_plane(triangle, point);
  if (inside.x >= 0 && inside.y >= 0 && inside.z >= 0) return inside;
  const int side = NearestSide(triangle, point).side;
  const Tetrahedron corners{triangle.a, triangle.b, triangle.c, triangle.a};
  const double t = fraction_along(corners[side], corners[side + 1], point);
  return side == 0 ? Point{1 - t, t, 0} : side == 1 ? Point{0, 1 - t, t} : Point{t, 0, 1 - t};
}

/// The same for a face of a cell, on the cell's corners.
DEVICE inline Four<double> weights_of_nearest(const Tetrahedron& tet, int face,
                                              const Point& point) {
  const Point on_face = weights_of_nearest(face_of(tet, face), point);
  Four<double> weights{};
  for (int k = 0; k < 3; ++k) weights.set(face_corner(face, k), coordinate(on_face, k));
  return weights;
}

DEVICE inline Point offset_to_triangle(const Triangle& t, const Point& point) {
  const Point weights = weights_in_plane(t, point);
  const Point to_side = NearestSide(t, point).offset;
  if (weights.x < 0 || weights.y < 0 || weights.z < 0) return to_side;
  const Point n = normal(t);
  const double size = length(n);
  const Point unit{n.x / size, n.y / size, n.z / size};
  const Point to_plane = dot(t.a - point, unit) * unit;
  // The normal of a needle is inaccurate, but then a side is as near as the plane.
  return dot(to_plane, to_plane) <= dot(to_side, to_side) ? to_plane : to_side;
}

/// The nearest point of the triangle. It has exactly any coordinate that the corners share.
DEVICE inline Point project_onto_triangle(const Triangle& t, const Point& point) {
  const Point moved = point + offset_to_triangle(t, point);
  const auto shared_or = [](double a, double b, double c, double other) {
    return a == b && b == c ? a : other;
  };
  return {shared_or(t.a.x, t.b.x, t.c.x, moved.x), shared_or(t.a.y, t.b.y, t.c.y, moved.y),
          shared_or(t.a.z, t.b.z, t.c.z, moved.z)};
}

}  // namespace tetrefine::BACKEND
