#pragma once

// What relaxing a vertex lowers: a sum over its cells that grows as their shapes fall, and a spring
// on each edge that pulls it to length 1. All vertices lower the same total, so relaxing ends.

#include "kernels/metric/metric_view.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/topology/link.hpp"

namespace tetrefine::BACKEND {

/// Under this shape, which is a quality of 0.54, the worst cell comes before the rest.
inline constexpr double guarded_shape = 0.4;

struct Energy {
  double value = 0;
  double least_shape = 1;
  double poor_cells = 0;

  [[nodiscard]] DEVICE static Energy of_cell(double value, double shape) {
    return {value, shape, shape < poor_shape ? 1.0 : 0.0};
  }

  DEVICE void add(const Energy& other) {
    *this = {value + other.value, std::min(least_shape, other.least_shape),
             poor_cells + other.poor_cells};
  }
};

/// The energy, the way down and how it bends, in the frame of the vertex.
struct EnergySlope {
  Energy energy;
  Point descent{};
  Tensor curvature{};

  DEVICE void add(const EnergySlope& other) {
    energy.add(other.energy);
    descent = descent + other.descent;
    curvature = curvature + other.curvature;
  }
};

/// One team's view of a star. Each lane has its share of the cells and of the edges.
class StarEnergy {
 public:
  DEVICE StarEnergy(const Team& team, const MetricView& metric, const Link& link)
      : team_(team), metric_(metric), link_(link) {
    const Index vertex = link.cell(0)[0];
    const double mean =
        reduce_by<Energy>(team, link.neighbour_count(),
                          [&](Index k) { return Energy{metric.length(vertex, link.neighbour(k))}; })
            .value /
        link.neighbour_count();
    // No move mends edges that are all too long or all too short.
    spring_scale_ = std::clamp(mean, 0.8, 1.25) / mean;
  }

  /// With the vertex at `position`, where it has the metric `own`.
  [[nodiscard]] DEVICE Energy at(const Point& position, const Frame& own) const {
    return reduce_by<Energy>(team_, term_count(), [&](Index k) {
      Energy energy;
      if (k < link_.size()) {
        const double shape = cell_at(k, position, own).shape();
        energy = Energy::of_cell(of_shape(shape).value, shape);
      }
      if (k < link_.neighbour_count()) energy.value += of_edge(k, position, own).value;
      return energy;
    });
  }

  [[nodiscard]] DEVICE EnergySlope slope_at(const Point& position, const Frame& own) const {
    return reduce_by<EnergySlope>(team_, term_count(), [&](Index k) {
      EnergySlope slope;
      if (k < link_.size()) slope = slope_of_cell(cell_at(k, position, own), own);
      if (k < link_.neighbour_count()) {
        const Term spring = of_edge(k, position, own);
        const Point edge = own(metric_.points[link_.neighbour(k)] - position);
        const Point gradient = (1 / dot(edge, edge)) * edge;
        slope.add(
            {{spring.value}, spring.first * gradient, spring.second * Tensor::outer(gradient)});
      }
      return slope;
    });
  }

 private:
  /// A term, and its derivatives by the logarithm of a shape or a length.
  struct Term {
    double value;
    double first;
    double second;
  };

  [[nodiscard]] DEVICE Index term_count() const {
    return std::max(link_.size(), link_.neighbour_count());
  }

  /// The second power serves the mean shape, and the eighth takes over in poor cells.
  [[nodiscard]] DEVICE Term of_shape(double shape) const {
    const double inverse = 1 / std::max(shape, +least_new_shape);
    const double mild = inverse * inverse;
    const double ratio = (guarded_shape * guarded_shape) * mild;
    const double steep = mild * (ratio * ratio * ratio);
    return {mild + steep, -2 * mild - 8 * steep, 4 * mild + 64 * steep};
  }

  [[nodiscard]] DEVICE Term of_edge(Index k, const Point& position, const Frame& own) const {
    const Index end = link_.neighbour(k);
    const Point along = metric_.points[end] - position;
    const double length = spring_scale_ * mean_length(sqrt(dot(own(along), own(along))),
                                                      sqrt(metric_.squared_length_at(end, along)));
    const double up = (length * length) * (length * length);
    const double down = 1 / up;
    return {up + down, 4 * (up - down), 16 * (up + down)};
  }

  [[nodiscard]] DEVICE MetricCell cell_at(Index k, const Point& position, const Frame& own) const {
    const Simplex v = link_.cell(k);
    MetricCell cell{{position, metric_.points[v[1]], metric_.points[v[2]], metric_.points[v[3]]},
                    own};
    if (metric_.frames.empty()) return cell;
    const Index densest = metric_.densest_of({v[1], v[2], v[3], v[3]});
    if (metric_.scales[densest] > own.density()) cell.frame = metric_.frames[densest];
    return cell;
  }

  [[nodiscard]] DEVICE EnergySlope slope_of_cell(const MetricCell& cell, const Frame& own) const {
    const auto& [apex, a, b, c] = cell.tet.values;
    const Triangle base{cell.frame(a - apex), cell.frame(b - apex), cell.frame(c - apex)};
    const Point outward = normal(base);
    const Point sum = base.a + base.b + base.c;
    const double six_volumes = dot(outward, base.a);
    const double bend =
        1 / (4 * (dot(base.a, base.a) + dot(base.b, base.b) + dot(base.c, base.c)) - dot(sum, sum));
    const double shape = std::max(0.0, root_of_432 * six_volumes * bend * sqrt(bend));
    const Point in_cell = (3 * bend) * sum - (1 / six_volumes) * outward;
    const Point gradient =
        metric_.frames.empty() ? in_cell : own.inverse_transposed(cell.frame.transposed(in_cell));
    const Term term = of_shape(shape);
    // The logarithm of a regular cell's shape bends by 9 to 12 times `bend`, by direction.
    return {Energy::of_cell(term.value, shape), -term.first * gradient,
            (term.second - term.first) * Tensor::outer(gradient) +
                Tensor::isotropic(-10 * term.first * bend)};
  }

  const Team& team_;
  const MetricView& metric_;
  const Link& link_;
  double spring_scale_;
};

}  // namespace tetrefine::BACKEND
