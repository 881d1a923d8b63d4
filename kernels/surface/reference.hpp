#pragma once

// The surfaces of a mesh as it was, and the smooth shape that each facet and ridge edge stands for.

#include "kernels/constraints/flatness.hpp"
#include "kernels/expression/evaluate.hpp"
#include "kernels/mesh/lining.hpp"
#include "kernels/surface/quadric.hpp"

namespace tetrefine::BACKEND {

enum class Shape : Byte {
  unknown,
  plane,
  /// A sphere, a cone or a cylinder that its vertices lie on exactly.
  natural,
  /// The quadrics that were fitted at its corners, weighted so that the surface is continuous.
  blend,
  /// The face itself, with the bends of its nodes.
  own,
  /// The same, on the cut along a field.
  level,
  expression,
};

struct Facet {
  Simplex corners;
  /// The quadric of each corner, or in the first place the expression.
  Index fits[3] = {};
  /// The lowest of its facets.
  SurfacePart patch = 0;
  /// That of its stored triangle, or `no_index`.
  Index tag = no_index;
  Shape shape = Shape::unknown;
  /// Side `k` runs from corner `k` to the next.
  Byte ridge_sides = 0;
  /// If not, it faces as its neighbours do.
  bool may_face_either_way = false;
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

  [[nodiscard]] DEVICE Triangle triangle(Index facet) const {
    const Simplex v = facets[facet].corners;
    return {points[v[0]], points[v[1]], points[v[2]]};
  }
  [[nodiscard]] DEVICE Point bend(Index facet, int side) const {
    return bends.empty() ? Point{} : bends[3 * size_t{facet} + side % 3];
  }
  /// What tells exact shapes, near an edge of this length. Files often have only eight digits.
  [[nodiscard]] DEVICE Flatness exactness(double edge) const {
    return {std::max(flatness.least, 1e-7 * edge), 2 * flatness.stored};
  }

  /// On the shape of a facet, which goes on beyond the ridges round its patch.
  [[nodiscard]] DEVICE OUT_OF_LINE Touch touch(Index index, Point point) const {
    const Facet facet = facets[index];
    const Triangle t = triangle(index);
    Touch found;
    if (facet.shape == Shape::natural) {
      found = quadrics[facet.fits[0]].touch(point);
    } else if (facet.shape == Shape::expression) {
      found = touch_level_set(expressions[facet.fits[0]], point, longest_side(t));
    } else if (facet.shape == Shape::blend) {
      found = touch_blend(facet, t, point);
    } else {
      found = bends.empty() || facet.shape == Shape::plane ? touch_facet(facet, t, point)
                                                           : touch_face(index, t, point);
    }
    if (dot(found.normal, normal(t)) < 0) found.normal = -1 * found.normal;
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
  [[nodiscard]] DEVICE Touch touch_facet(const Facet& facet, const Triangle& t,
                                         const Point& point) const {
    const Point n = unit(normal(t));
    const Point w = weights_in_plane(t, point);
    const unsigned beyond = (w.z < 0 ? 1U : 0U) | (w.x < 0 ? 2U : 0U) | (w.y < 0 ? 4U : 0U);
    if (facet.shape == Shape::plane || beyond == 0 || (beyond & facet.ridge_sides) != 0)
      return {dot(t.a - point, n) * n, n};
    return {offset_to_triangle(t, point), n};
  }

  [[nodiscard]] DEVICE Touch touch_blend(const Facet& facet, const Triangle& t,
                                         const Point& point) const {
    const Touch flat = touch_facet(facet, t, point);
    const Point weights = weights_of_nearest(t, point);
    Touch sum{flat.offset, flat.normal, false};
    NO_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Quadric& quadric = quadrics[facet.fits[k]];
      const double weight = coordinate(weights, k) * quadric.trust;
      if (!(weight > 0)) continue;
      const Touch its = quadric.touch(point);
      if (!(length(its.offset) < infinity)) continue;
      sum.offset = sum.offset + weight * (its.offset - flat.offset);
      sum.normal = sum.normal + weight * (copysign(1.0, dot(its.normal, flat.normal)) * its.normal -
                                          flat.normal);
    }
    sum.normal = unit(sum.normal);
    return sum;
  }

  /// On a second-order face, by Gauss-Newton steps in its own coordinates.
  [[nodiscard]] DEVICE Touch touch_face(Index facet, const Triangle& t, const Point& point) const {
    const Point ab = 4 * bend(facet, 0);
    const Point bc = 4 * bend(facet, 1);
    const Point ca = 4 * bend(facet, 2);
    Point w = weights_in_plane(t, point);
    Touch touch{.is_exact = false};
    NO_UNROLL
    for (int turn = 0; turn < 8; ++turn) {
      const Point offset = (t.a - point) + w.y * (t.b - t.a) + w.z * (t.c - t.a) +
                           (w.x * w.y) * ab + (w.y * w.z) * bc + (w.z * w.x) * ca;
      const Point to_b = t.b - t.a + (w.x - w.y) * ab + w.z * (bc - ca);
      const Point to_c = t.c - t.a + (w.x - w.z) * ca + w.y * (bc - ab);
      touch.normal = unit(cross(to_b, to_c));
      touch.offset = dot(offset, touch.normal) * touch.normal;
      const Point step = weights_in_plane({offset, offset + to_b, offset + to_c}, {});
      if (step.x + step.y + step.z < 0) break;
      w = w + Point{step.x - 1, step.y, step.z};
    }
    return touch;
  }

  /// The gradient is taken from differences.
  [[nodiscard]] DEVICE Touch touch_level_set(Span<const expression::Instruction> program,
                                             const Point& point, double size) const {
    const double step = std::max(0x1p-16 * size, 0x1p8 * flatness.least);
    const auto level_at = [&](const Point& offset) -> Level {
      double values[7];
      NO_UNROLL
      for (int k = 0; k < 7; ++k) {
        values[k] = evaluate(program, [&](Index axis, Index /*component*/) {
          const double shift = k / 2 != static_cast<int>(axis) ? 0 : k % 2 == 0 ? step : -step;
          return coordinate(point + offset, static_cast<int>(axis)) + shift;
        });
      }
      return {values[6], (0.5 / step) * Point{values[0] - values[1], values[2] - values[3],
                                              values[4] - values[5]}};
    };
    return descend(level_at, std::max(0x1p-34 * size, flatness.least));
  }
};

struct Reference {
  Buffer<Point> points;
  Buffer<Facet> facets;
  Buffer<Point> bends;
  Buffer<Quadric> quadrics;
  std::vector<Buffer<expression::Instruction>> programs;
  Buffer<Span<const expression::Instruction>> expressions;
  Buffer<Arc> arcs;
  Flatness flatness{};

  [[nodiscard]] ReferenceView view() const {
    return {points.view(),      facets.view(), bends.view(), quadrics.view(),
            expressions.view(), arcs.view(),   flatness};
  }
};

}  // namespace tetrefine::BACKEND
