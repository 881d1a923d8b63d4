#pragma once

// What may change in a surface without changing its shape.

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/projection.hpp"

namespace tetrefine::BACKEND {

/// How far from flat or straight the rounding of the coordinates can have put things.
struct Flatness {
  /// From arithmetic in double precision.
  double least;
  /// From the precision that the coordinates were stored with, along each axis.
  Point stored;

  /// Across `direction`, where the shortest edge is `edge`. Floats on a map grid are rounded to a
  /// metre, and a surface that bends by as much must not count as flat.
  [[nodiscard]] DEVICE double tolerance(const Point& direction, double edge) const {
    const double size = length(direction);
    if (size == 0) return least;
    return std::max(least, std::min(dot(absolute(direction), stored) / size, 1e-3 * edge));
  }

  [[nodiscard]] DEVICE bool is_flat(const Tetrahedron& tet) const {
    Point widest{};
    double shortest = infinity;
    for (int face = 0; face < 4; ++face) {
      const Triangle t = face_of(tet, face);
      if (dot(normal(t), normal(t)) > dot(widest, widest)) widest = normal(t);
    }
    for (int edge = 0; edge < 6; ++edge)
      shortest = std::min(shortest, squared_edge_length(tet, edge));
    return fabs(estimate_orientation(tet).value) <=
           tolerance(widest, sqrt(shortest)) * length(widest);
  }

  /// Whether the triangles (a, b, c) and (a, b, d) go on from each other in one plane.
  [[nodiscard]] DEVICE bool is_flat_hinge(const Point& a, const Point& b, const Point& c,
                                          const Point& d) const {
    return is_flat({a, b, c, d}) && dot(normal({a, b, c}), normal({a, b, d})) < 0;
  }

  [[nodiscard]] DEVICE bool is_between(const Point& a, const Point& middle, const Point& b) const {
    const Point offset = offset_to_segment(a, b, middle);
    return length(offset) <= tolerance(offset, std::min(distance(a, middle), distance(middle, b)));
  }

  /// Whether a triangle stays in its plane, and the same way up, if its first corner goes to
  /// `target`.
  [[nodiscard]] DEVICE bool can_slide(const Triangle& t, const Point& target) const {
    const Point moved = normal({target, t.b, t.c});
    const double widest =
        std::max(distance(t.b, t.c), std::max(distance(target, t.b), distance(target, t.c)));
    return is_flat({t.a, t.b, t.c, target}) && dot(normal(t), moved) > 0 &&
           length(moved) > 4 * tolerance(moved, widest) * widest;
  }

  /// Whether the triangles (a, b, c) and (a, b, d) cover what those on (c, d) would. An old one
  /// with no area has no way up, so the new ones are held against each other too.
  [[nodiscard]] DEVICE bool can_flip(const Tetrahedron& quad) const {
    const auto& [a, b, c, d] = quad.values;
    return is_flat_hinge(a, b, c, d) && is_flat_hinge(c, d, a, b) && can_slide({b, a, c}, d) &&
           can_slide({a, b, d}, c);
  }
};

/// In a curved surface: whether a triangle turns by under 60 degrees if its first corner goes to
/// `target`. A needle faces no way in particular.
DEVICE inline bool keeps_side_up(const Triangle& t, const Point& target) {
  const Point old = normal(t);
  const Point moved = normal({target, t.b, t.c});
  const bool is_needle = 10 * length(old) < squared_distance(t.a, t.b) + squared_distance(t.a, t.c);
  return dot(old, moved) > (is_needle ? 0 : 0.5 * length(old) * length(moved));
}

/// The same for a flip from the edge (a, b) to (c, d): the new triangles must not fold.
DEVICE inline bool keeps_side_up(const Tetrahedron& quad) {
  const auto& [a, b, c, d] = quad.values;
  const Point first = normal({c, d, a});
  const Point second = normal({d, c, b});
  return dot(first, second) > 0.5 * length(first) * length(second);
}

}  // namespace tetrefine::BACKEND
