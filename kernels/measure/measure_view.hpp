#pragma once

// The length of an edge and the shape of a cell, as every operation judges them.
//
// A cell's shape is its quality to the power 3/2, which orders cells alike and needs no cube root.

#include "kernels/device/span.hpp"
#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

/// Stands for no limit. Its square is finite, and no edge is as long.
inline constexpr double any_size = 1e100;

/// A new edge or cell keeps to this share of a limit, since it may be measured again with other
/// rounding.
inline constexpr double clearance = 1 - 0x1p-30;

inline constexpr double root_of_432 = 20.784609690826528;

[[nodiscard]] HOST_DEVICE inline double shape_of_quality(double quality) {
  return quality * sqrt(quality);
}

/// A number that looks random, for choices that must be even in space and ignore the numbering.
DEVICE inline std::uint32_t scrambled_position(const Point& point) {
  std::uint32_t mixed = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto bits = bits_as<Word>(coordinate(point, axis));
    mixed = scramble(scramble(mixed + high_half(bits)) + low_half(bits));
  }
  return mixed;
}

/// An edge, with the size at each end.
struct MeasuredEdge {
  Point along;
  double sizes[2];

  [[nodiscard]] DEVICE double size() const { return 0.5 * (sizes[0] + sizes[1]); }
  /// Whether refinement would split it.
  [[nodiscard]] DEVICE bool is_too_long() const { return is_longer_than(along, size()); }
  [[nodiscard]] DEVICE bool may_be_too_long() const { return length(along) > clearance * size(); }
  /// Its length over its size, which counts as no less than `floor`.
  [[nodiscard]] DEVICE double excess(double floor) const {
    return length(along) / std::max(size(), floor);
  }
};

/// How a cell's shape changes with the place of its first corner.
struct ShapeSlope {
  double shape;
  /// Of the shape's logarithm.
  Point gradient;
  /// About how much that bends, in any direction.
  double curvature;
};

/// A cell of the mesh, or one that is proposed.
struct MeasuredCell {
  Tetrahedron tet;
  double max_volume = infinity;

  [[nodiscard]] DEVICE MeasuredCell with(int corner, const Point& position) const {
    return {tet.with(corner, position), max_volume};
  }

  /// It is above 0 only for a cell that is certainly positive, so no change needs exact arithmetic.
  [[nodiscard]] DEVICE double shape() const {
    const Estimate six_volumes = estimate_orientation(tet);
    if (!(six_volumes.value > six_volumes.error)) return 0;
    const double squares = sum_of_squared_edges(tet);
    return root_of_432 * six_volumes.value / (squares * sqrt(squares));
  }
  /// The same, but 0 if refinement might split the cell for its volume.
  [[nodiscard]] DEVICE double shape_if_it_fits() const { return may_be_too_large() ? 0 : shape(); }
  /// As it is reported: dearer, and accurate in the thinnest cell too.
  [[nodiscard]] DEVICE double quality() const { return BACKEND::quality(tet); }

  /// With lengths multiplied by `scale`, so that none overflows.
  [[nodiscard]] DEVICE ShapeSlope slope(double scale) const {
    const Triangle t{scale * (tet[1] - tet[0]), scale * (tet[2] - tet[0]),
                     scale * (tet[3] - tet[0])};
    const MeasuredCell scaled{{Point{}, t.a, t.b, t.c}};
    const Point outward = normal(t);
    const double curvature = 1 / sum_of_squared_edges(scaled.tet);
    return {scaled.shape(), (3 * curvature) * (t.a + t.b + t.c) - (1 / dot(outward, t.a)) * outward,
            curvature};
  }

  /// Among some edges, given one bit each.
  [[nodiscard]] DEVICE int longest_edge(unsigned edges = all_edges) const {
    return BACKEND::longest_edge(tet, edges);
  }
  [[nodiscard]] DEVICE double diameter() const { return longest_edge_length(tet); }
  /// `sizes` are those at the corners.
  [[nodiscard]] DEVICE MeasuredEdge edge(int k, const Four<double>& sizes) const {
    const int a = edge_corner(k, 0);
    const int b = edge_corner(k, 1);
    return {tet[a] - tet[b], {sizes[a], sizes[b]}};
  }

  /// Whether refinement would split it for its volume.
  [[nodiscard]] DEVICE bool is_too_large() const {
    return max_volume < infinity && fabs(volume(in_coordinate_order(tet))) > max_volume;
  }
  [[nodiscard]] DEVICE bool may_be_too_large() const {
    return max_volume < infinity && estimate_orientation(tet).value > 6 * clearance * max_volume;
  }
  /// The factor by which its lengths must shrink for its volume's sake, or 0 if they need not.
  [[nodiscard]] DEVICE double excess_of_volume() const {
    return is_too_large() ? 1 / cube_root(max_volume / fabs(volume(in_coordinate_order(tet)))) : 0;
  }
};

/// It holds until the mesh next changes.
struct MeasureView {
  Span<const Point> points;
  Span<const Cell> cells;
  /// See `Measure::size_vertices`. Empty if no edge has a limit.
  Span<const double> sizes;
  double max_volume = infinity;
  /// The edge of a regular cell of that volume.
  double max_size = infinity;

  [[nodiscard]] DEVICE MeasuredCell cell(const Simplex& v) const {
    return {{points[v[0]], points[v[1]], points[v[2]], points[v[3]]}, max_volume};
  }
  [[nodiscard]] DEVICE MeasuredCell cell(Index index) const {
    return cell(Simplex(cells[index].vertices));
  }

  /// From a place that has this size, to a vertex. There must be sizes.
  [[nodiscard]] DEVICE MeasuredEdge edge(const Point& position, double size, Index end) const {
    return {position - points[end], {size, sizes[end]}};
  }
  /// It does not matter what edge or cell a change would take away for it.
  [[nodiscard]] DEVICE bool is_too_long(Index a, Index b, const Simplex& /*old*/ = {}) const {
    return !sizes.empty() && edge(points[a], sizes[a], b).is_too_long();
  }

  /// Under 1 for an edge that is short: bisection leaves longer halves, so coarsening does not undo
  /// it. The finer end decides, or a coarse part would eat into a fine one.
  [[nodiscard]] DEVICE double shortness(Index a, Index b) const {
    const double size = sizes.empty() ? max_size : std::min(sizes[a], sizes[b]);
    return distance(points[a], points[b]) / (0.5 * std::min(size, max_size));
  }

  [[nodiscard]] DEVICE bool is_short(Index a, Index b) const { return shortness(a, b) < 1; }

  /// It orders edges as `MeasuredCell::longest_edge` does.
  [[nodiscard]] DEVICE double squared_length(const Simplex& ends) const {
    return squared_distance(points[ends[0]], points[ends[1]]);
  }
};

}  // namespace tetrefine::BACKEND
