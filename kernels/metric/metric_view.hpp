#pragma once

// Lengths and shapes in a metric; see `MetricFit`. It answers what `MeasureView` does, so the same
// flips and collapses serve both.

#include <numbers>

#include "kernels/geometry/tensor.hpp"
#include "kernels/measure/measure_view.hpp"

namespace tetrefine::BACKEND {

/// An edge fits if its length is from the inverse of this up to this. Halving one that is too long
/// then makes none that is too short.
inline constexpr double longest_unit_edge = std::numbers::sqrt2;

/// Edges count as alike if their lengths differ by less than this factor.
inline constexpr double like_lengths = 1.1;

/// The mean volume of the cells of an adapted mesh, in its metric. A regular one has 0.118.
inline constexpr double unit_cell_volume = 0.095;

/// The logarithmic mean to within 0.1% if the two differ by a factor of 3, and to 9% if by 100.
DEVICE inline double mean_length(double a, double b) {
  return (2.0 / 3) * sqrt(a * b) + (1.0 / 6) * (a + b);
}

/// A cell of the mesh, or one that is proposed.
struct MetricCell {
  Tetrahedron tet;
  Frame frame;

  /// With its first corner at the origin.
  [[nodiscard]] DEVICE Tetrahedron in_frame() const {
    return {Point{}, frame(tet[1] - tet[0]), frame(tet[2] - tet[0]), frame(tet[3] - tet[0])};
  }
  /// As `MeasuredCell::shape`.
  [[nodiscard]] DEVICE double shape() const {
    const Estimate six_volumes = estimate_orientation(tet);
    if (!(six_volumes.value > six_volumes.error)) return 0;
    const Point a = frame(tet[1] - tet[0]);
    const Point b = frame(tet[2] - tet[0]);
    const Point c = frame(tet[3] - tet[0]);
    const Point sum = a + b + c;
    const double squares = 4 * (dot(a, a) + dot(b, b) + dot(c, c)) - dot(sum, sum);
    return root_of_432 * six_volumes.value * frame.density() / (squares * sqrt(squares));
  }
  [[nodiscard]] DEVICE double shape_if_it_fits() const { return shape(); }
};

/// It holds until the mesh next changes.
struct MetricView {
  Span<const Point> points;
  Span<const Cell> cells;
  /// For each vertex, the inverse of its size; or if there are frames, the density of its own.
  Span<const double> scales;
  /// Empty if the metric is a size.
  Span<const Frame> frames;

  [[nodiscard]] DEVICE Frame frame_at(Index vertex) const {
    return frames.empty() ? Frame::isotropic(scales[vertex]) : frames[vertex];
  }
  [[nodiscard]] DEVICE double density_at(Index vertex) const {
    const double scale = scales[vertex];
    return frames.empty() ? scale * scale * scale : scale;
  }

  /// The choice must not depend on their order, or flips could go round in circles.
  [[nodiscard]] DEVICE Index densest_of(const Simplex& vertices) const {
    Index densest = vertices[0];
    double most = scales[densest];
    UNROLL
    for (int k = 1; k < 4; ++k) {
      const double scale = scales[vertices[k]];
      if (scale > most || (scale == most && vertices[k] < densest)) densest = vertices[k];
      most = std::max(most, scale);
    }
    return densest;
  }

  [[nodiscard]] DEVICE MetricCell cell(const Simplex& v) const {
    return {{points[v[0]], points[v[1]], points[v[2]], points[v[3]]},
            frames.empty() ? Frame::isotropic(scales[v[0]]) : frames[densest_of(v)]};
  }
  [[nodiscard]] DEVICE MetricCell cell(Index index) const {
    return cell(Simplex(cells[index].vertices));
  }

  /// Of a vector in the metric of a vertex.
  [[nodiscard]] DEVICE double squared_length_at(Index vertex, const Point& along) const {
    const Point mapped = frames.empty() ? scales[vertex] * along : frames[vertex](along);
    return dot(mapped, mapped);
  }
  [[nodiscard]] DEVICE double length(Index a, Index b) const {
    const Point along = points[a] - points[b];
    return mean_length(sqrt(squared_length_at(a, along)), sqrt(squared_length_at(b, along)));
  }
  /// Spares the roots where both ends agree.
  [[nodiscard]] DEVICE bool is_longer(Index a, Index b, double limit) const {
    const Point along = points[a] - points[b];
    const double at_a = squared_length_at(a, along);
    const double at_b = squared_length_at(b, along);
    if ((at_a > limit * limit) == (at_b > limit * limit)) return at_a > limit * limit;
    return mean_length(sqrt(at_a), sqrt(at_b)) > limit;
  }

  /// For a change that takes away the edge or the cell `old`, which may make one like its own.
  [[nodiscard]] DEVICE bool is_too_long(Index a, Index b, const Simplex& old) const {
    if (!is_longer(a, b, longest_unit_edge)) return false;
    const double limit = length(a, b) / like_lengths;
    for (int k = 0; k < (old[2] == no_index ? 1 : 6); ++k) {
      if (is_longer(old[edge_corner(k, 0)], old[edge_corner(k, 1)], limit)) return false;
    }
    return true;
  }
  [[nodiscard]] DEVICE bool is_short(Index a, Index b) const {
    return !is_longer(a, b, 1 / longest_unit_edge);
  }
  /// Under 1 for an edge that is short.
  [[nodiscard]] DEVICE double shortness(Index a, Index b) const {
    return length(a, b) * longest_unit_edge;
  }
};

}  // namespace tetrefine::BACKEND
