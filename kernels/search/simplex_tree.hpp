#pragma once

// The distance to a set of points, lines, triangles and cells.

#include "kernels/geometry/predicates.hpp"
#include "kernels/geometry/projection.hpp"
#include "kernels/search/box_tree.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

struct SimplexTreeView {
  Span<const Point> points;
  Span<const Simplex> simplices;
  BoxTreeView tree;

  /// It is 0 inside a cell.
  [[nodiscard]] DEVICE OUT_OF_LINE double distance_to(Point point) const {
    const auto squared = [&](Index i) { return squared_distance_to(simplices[i], point); };
    return sqrt(tree.nearest(point, infinity, squared).squared_distance);
  }

 private:
  [[nodiscard]] DEVICE OUT_OF_LINE double squared_distance_to(Simplex simplex, Point point) const {
    const auto square = [](const Point& offset) { return dot(offset, offset); };
    const int count = vertex_count_of(simplex);
    const auto corner = [&](int k) { return points[simplex[std::min(k, count - 1)]]; };
    if (count <= 2) return square(offset_to_segment(corner(0), corner(1), point));
    if (count == 3) return square(offset_to_triangle({corner(0), corner(1), corner(2)}, point));

    const Tetrahedron tet{corner(0), corner(1), corner(2), corner(3)};
    const Sides sides(tet, point);
    double least = infinity;
    NO_UNROLL
    for (int face = 0; face < 4; ++face) {
      if (sides.values[face] < -sides.error())
        least = std::min(least, square(offset_to_triangle(face_of(tet, face), point)));
    }
    // A cell that is flat to within rounding has no side that is surely the outer one.
    return least < infinity ? least : box_of(tet).squared_distance_to(point);
  }
};

/// It keeps a copy of the points, and so outlasts a change of the mesh.
class SimplexTree {
 public:
  SimplexTree(Device& device, Span<const Point> points, Buffer<Simplex> simplices);

  [[nodiscard]] SimplexTreeView view() const {
    return {points_.view(), simplices_.view(), tree_.view};
  }

 private:
  Buffer<Point> points_;
  Buffer<Simplex> simplices_;
  BoxTree tree_;
};

}  // namespace tetrefine::BACKEND
