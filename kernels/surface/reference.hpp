#pragma once

// The surfaces of a mesh as it was, and the smooth shape that each facet and ridge edge stands for.

#include "kernels/constraints/flatness.hpp"
#include "kernels/expression/evaluate.hpp"
#include "kernels/mesh/lining.hpp"
#include "kernels/search/box_tree.hpp"
#include "kernels/surface/quadric.hpp"

namespace tetrefine::BACKEND {

enum class Shape : Byte {
  unknown,
  plane,
  /// A sphere, a cone or a cylinder that its vertices lie on exactly.
  natural,
  /// A second-order face, whose bends come from the quadrics that were fitted at its corners.
  estimate,
  /// The same, with the bends of its own nodes.
  own,
  /// The same, on the cut along a field.
  level,
  expression,
};

struct Facet {
  Simplex corners;
  /// The quadric of each corner, or in the first place the expression.
  Index fits[3] = {};
  /// Across each side, if that is in the same patch. Side `k` runs from corner `k` to the next.
  Index neighbours[3] = {no_index, no_index, no_index};
  /// The lowest of its facets.
  SurfacePart patch = 0;
  /// That of its stored triangle, or `no_index`.
  Index tag = no_index;
  Shape shape = Shape::unknown;
  /// If not, it faces as its neighbours do.
  bool may_face_either_way = false;
  Byte ridge_sides = 0;
  /// A GPU loads the record whole, and initcheck would report bytes that were never written.
  Byte padding[13] = {};

  [[nodiscard]] DEVICE bool is_face() const {
    return shape >= Shape::estimate && shape <= Shape::level;
  }
};

/// A conic from one vertex of a ridge to the next.
struct Arc {
  Simplex ends;
  /// From the middle of the chord to its own.
  Point bend{};
  /// Of its control point: 1 for a parabola, and for a circle the cosine of half its angle.
  double weight = 1;
  SurfacePart ridge = 0;
  /// Those that meet in it. It may lack either.
  Index facets[2] = {no_index, no_index};
};

struct ReferenceView {
  Span<const Point> points;
  Span<const Facet> facets;
  /// For each side of a facet, from its middle to its node. Empty if all are straight.
  Span<const Point> bends;
  Span<const Quadric> quadrics;
  Span<const Span<const expression::Instruction>> expressions;
  Span<const Arc> arcs;
  Flatness flatness;
  /// Like `Flatness::stored`, but by the digits that the coordinates seem to have.
  Point written;

  [[nodiscard]] DEVICE Triangle triangle(Index facet) const {
    const Simplex v = facets[facet].corners;
    return {points[v[0]], points[v[1]], points[v[2]]};
  }
  [[nodiscard]] DEVICE Point bend(Index facet, int side) const {
    return bends.empty() ? Point{} : bends[3 * size_t{facet} + side % 3];
  }
  /// From the flat facet to its face, at the place with these weights.
  [[nodiscard]] DEVICE Point bulge(Index facet, const Point& w) const {
    return (4 * w.x * w.y) * bend(facet, 0) + (4 * w.y * w.z) * bend(facet, 1) +
           (4 * w.z * w.x) * bend(facet, 2);
  }
  [[nodiscard]] DEVICE Box box_of_face(Index facet) const {
    const Triangle t = triangle(facet);
    const auto control = [&](int side, const Point& a, const Point& b) {
      return 0.5 * (a + b) + 2 * bend(facet, side);
    };
    return box_of(t.a, t.b, t.c, control(0, t.a, t.b), control(1, t.b, t.c), control(2, t.c, t.a));
  }
  /// What tells exact shapes, near an edge of this length.
  [[nodiscard]] DEVICE Flatness exactness(double edge) const {
    return {std::max(flatness.least, 1e-7 * edge), 2 * written};
  }

  /// On the shape of a facet, which goes on beyond the ridges round its patch.
  [[nodiscard]] DEVICE OUT_OF_LINE Touch touch(Index index, Point point) const {
    const Facet facet = facets[index];
    const Triangle t = triangle(index);
    const Point up = unit(normal(t));
    Touch found{dot(t.a - point, up) * up, up};
    if (facet.shape == Shape::natural) found = quadrics[facet.fits[0]].touch(point);
    if (facet.shape == Shape::expression)
      found = touch_level_set(expressions[facet.fits[0]], point, longest_side(t));
    if (facet.is_face()) found = touch_faces(index, point);
    if (dot(found.normal, up) < 0) found.normal = -1 * found.normal;
    return found;
  }

  /// The offset to the arc, which goes on a little beyond its ends.
  [[nodiscard]] DEVICE Point offset_to_arc(Index index, const Point& point) const {
    const Arc arc = arcs[index];
    const Point start = points[arc.ends[0]] - point;
    const Point chord = points[arc.ends[1]] - points[arc.ends[0]];
    const Point control = arc.weight * chord + (2 + 2 * arc.weight) * arc.bend;
    double t = -dot(start, chord) / dot(chord, chord);
    Point offset{};
    NO_UNROLL
    for (int turn = 0; turn < 6; ++turn) {
      t = std::clamp(t, -0.25, 1.25);
      const double scale = 1 / (1 + 2 * (arc.weight - 1) * t * (1 - t));
      const Point along = (scale * t) * ((1 - t) * control + t * chord);
      const Point tangent =
          scale * ((1 - 2 * t) * (control - (2 * (arc.weight - 1)) * along) + (2 * t) * chord);
      offset = start + along;
      // The tangent vanishes at the tip of a quarter-point edge.
      t -= dot(offset, tangent) / std::max(dot(tangent, tangent), 0.01 * dot(chord, chord));
    }
    return offset;
  }

 private:
  /// A place on a second-order face, as seen from a point.
  struct FacePoint {
    Point offset;
    /// The derivatives towards its second and third corner.
    Point to_b;
    Point to_c;
  };

  [[nodiscard]] DEVICE FacePoint on_face(Index facet, const Point& w, const Point& point) const {
    const Triangle t = triangle(facet);
    const Point ab = 4 * bend(facet, 0);
    const Point bc = 4 * bend(facet, 1);
    const Point ca = 4 * bend(facet, 2);
    return {(t.a - point) + w.y * (t.b - t.a) + w.z * (t.c - t.a) + bulge(facet, w),
            t.b - t.a + (w.x - w.y) * ab + w.z * (bc - ca),
            t.c - t.a + (w.x - w.z) * ca + w.y * (bc - ab)};
  }

  /// By Gauss-Newton steps in a face's own coordinates, and from face to face.
  [[nodiscard]] DEVICE Touch touch_faces(Index facet, const Point& point) const {
    Point w = weights_of_nearest(triangle(facet), point);
    w = weights_of_nearest(triangle(facet), point - bulge(facet, w));
    Index previous = no_index;
    Touch touch{.is_exact = false};
    NO_UNROLL
    for (int turn = 0; turn < 16; ++turn) {
      const auto [offset, to_b, to_c] = on_face(facet, w, point);
      const Triangle tangent{offset - w.y * to_b - w.z * to_c,
                             offset + (1 - w.y) * to_b - w.z * to_c,
                             offset - w.y * to_b + (1 - w.z) * to_c};
      const Point wanted = weights_in_plane(tangent, {});
      const int side = wanted.z <= wanted.x && wanted.z <= wanted.y ? 0
                       : wanted.x <= wanted.y                       ? 1
                                                                    : 2;
      const bool is_inside = coordinate(wanted, (side + 2) % 3) >= 0;
      const Index next = is_inside ? no_index : facets[facet].neighbours[side];
      const Point nearest = is_inside ? wanted : weights_of_nearest(tangent, {});
      touch.normal = unit(cross(to_b, to_c));
      // Over a crease within the patch, the nearest point is on that.
      touch.offset = next == no_index ? dot(offset, touch.normal) * touch.normal : offset;
      const double step = largest_coordinate(nearest - w);
      w = nearest;
      if (next != no_index && next != previous && step < 0.01) {
        Point carried{};
        for (int k = 0; k < 3; ++k) {
          const unsigned at = facets[next].corners.matches(facets[facet].corners[k]);
          carried = carried + coordinate(w, k) * Point{at == 1 ? 1.0 : 0.0, at == 2 ? 1.0 : 0.0,
                                                       at == 4 ? 1.0 : 0.0};
        }
        previous = facet;
        facet = next;
        w = carried;
      } else if (step < 0x1p-24) {
        break;
      }
    }
    return touch;
  }

  [[nodiscard]] DEVICE Touch touch_level_set(Span<const expression::Instruction> program,
                                             const Point& point, double size) const {
    const double step = std::max(0x1p-16 * size, 0x1p8 * flatness.least);
    const auto level_at = [&](const Point& offset) -> Level {
      const auto value_at = [&](const Point& shift) {
        return evaluate(program, [&](Index axis, Index /*component*/) {
          return coordinate(point + offset + shift, static_cast<int>(axis));
        });
      };
      return level_by_differences(value_at, step);
    };
    return descend(level_at, std::max(0x1p-34 * size, flatness.least));
  }
};

[[nodiscard]] inline BoxTree build_facet_tree(Device& device, const ReferenceView& reference) {
  return build_box_tree(device, sequence(device, reference.facets.size()),
                        [=] DEVICE(Index i) -> Box { return reference.box_of_face(i); });
}

struct Reference {
  Buffer<Point> points;
  Buffer<Facet> facets;
  Buffer<Point> bends;
  Buffer<Quadric> quadrics;
  std::vector<Buffer<expression::Instruction>> programs;
  Buffer<Span<const expression::Instruction>> expressions;
  Buffer<Arc> arcs;
  Flatness flatness{};
  Point written{};

  [[nodiscard]] ReferenceView view() const {
    return {points.view(),      facets.view(), bends.view(), quadrics.view(),
            expressions.view(), arcs.view(),   flatness,     written};
  }
};

}  // namespace tetrefine::BACKEND
