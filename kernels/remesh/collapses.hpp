#pragma once

// A collapse merges a vertex into a neighbour. The cells on their edge go, and the vertex's other
// cells take the neighbour in its place.

#include "kernels/remesh/rules.hpp"
#include "kernels/remesh/worklist.hpp"
#include "kernels/round/refill.hpp"

namespace tetrefine::BACKEND {

struct CoarseningGoal {
  /// No collapse leaves a lower shape than this, unless its cells had one.
  double least_shape;
  /// The edge of a regular cell of the largest volume that is allowed.
  double largest_size;

  /// Bisection leaves halves that are longer than this, so the two do not undo each other.
  static constexpr double short_fraction = 0.5;

  /// The edge's length over the length from which it counts as short. The finer end
  /// decides, or a coarse part would eat into a fine one.
  [[nodiscard]] DEVICE double shortness(const RulesView& rules, Index a, Index b) const {
    const double size =
        rules.sizes.empty() ? largest_size : std::min(rules.sizes[a], rules.sizes[b]);
    const Span<const Point> points = rules.surfaces.mesh.points;
    return distance(points[a], points[b]) / (short_fraction * std::min(size, largest_size));
  }
};

struct Collapse {
  /// The vertex that goes.
  Seed seed;
  Index into;
  Index bucket_size;
  Index merit;
  Index new_cells;
};

/// Lists anew those of `cells`, or of all, that have a short edge.
void assess_short_edges(const RulesView& rules, const CoarseningGoal& goal,
                        std::optional<Span<const Index>> cells, Worklist& worklist);

/// For each listed vertex, the collapse along a short edge that leaves the best cells.
[[nodiscard]] Buffer<Collapse> find_collapses(Device& device, const RulesView& rules,
                                              const CoarseningGoal& goal, Worklist& worklist);

[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh,
                                   Span<const Collapse> collapses);

/// `won` has the collapse of each winner. Returns the new cells.
[[nodiscard]] Buffer<Index> make_collapses(DeviceMesh& mesh, BucketsView buckets,
                                           Span<const Index> winners, Span<const Collapse> won);

}  // namespace tetrefine::BACKEND
