#pragma once

#include "kernels/measure/formula.hpp"
#include "kernels/measure/measure_view.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {

/// A size that changes by no more than this share of the distance is safe to read at vertices only.
inline constexpr double gentle_slope = 0.5;

DEVICE inline bool is_valid_size(double size) { return size > 0 && size < infinity; }

/// The size that a target asks for, anywhere.
struct SizeFunction {
  MeshView mesh;
  /// Its program is empty if there is none.
  FormulaView formula;
  /// The caller's sizes; its values are null if there are none.
  FieldView given;
  BoxTreeView tree;
  Span<const Point> points;
  double size_at_points;
  double grade;
  /// The sizes at the vertices, unless they depend on the cell. A vertex that moves keeps its
  /// old one until `Measure::restart`.
  Span<const double> stored;

  /// `read(field, component)` gives a point field's value at the site.
  template <class Read>
  DEVICE double at(const Site& site, Read read) const {
    double size = formula.program.empty() ? any_size : formula.at(site, read);
    if (given.reals != nullptr && is_valid_size(size)) {
      const double other = read(given, 0);
      if (other < size || !is_valid_size(other)) size = other;
    }
    if (points.empty() || !is_valid_size(size)) return size;
    const Nearest nearest = tree.nearest(site.position, infinity, [&](Index i) {
      return squared_distance(points[i], site.position);
    });
    return std::min(size, size_at_points + grade * sqrt(nearest.squared_distance));
  }

  DEVICE double operator()(Index vertex, Index cell) const {
    return at({mesh.points[vertex], cell},
              [&](const FieldView& field, Index k) { return field.at(vertex, k); });
  }

  [[nodiscard]] DEVICE double at_corner(Index vertex, Index cell) const {
    return stored.empty() ? (*this)(vertex, cell) : stored[vertex];
  }

  /// At the point that `weights` give on some vertices. Integer fields count as at `nearest`, and
  /// distances to groups are interpolated.
  [[nodiscard]] DEVICE double between(const Site& site, const Simplex& vertices,
                                      const Four<double>& weights, Index nearest) const {
    return at(site, [&](const FieldView& field, Index k) {
      return field.between(k, vertices, weights, nearest);
    });
  }

  /// The same, but it measures the distances to the formula's `groups`, which costs registers.
  [[nodiscard]] DEVICE double exactly_between(const Site& site, const Simplex& vertices,
                                              const Four<double>& weights, Index nearest) const {
    return at(site, [&](const FieldView& field, Index k) {
      return formula.read_between(site, field, k, vertices, weights, nearest);
    });
  }
};

}  // namespace tetrefine::BACKEND
