#pragma once

// Splits of the edges that are too long for a metric. Unlike bisection they need not wait for
// terminal edges, since flips and moves mend the cells in between.

#include "kernels/metric/metric.hpp"
#include "kernels/operations/remesh/worklist.hpp"
#include "kernels/rewrite/fracture.hpp"

namespace tetrefine::BACKEND {

struct EdgeSplit {
  Split split;
  /// Of the longest edge of its cell, in the metric.
  float length;
  Index bucket_size;
  Index merit;
  bool is_on_surface;
  bool is_echo = false;
  Point position{};

  [[nodiscard]] DEVICE Index added_cells() const { return bucket_size; }
};

/// These list the cells that have an edge that is too long, that are too large, or that are ears.
void list_long_edges(Worklist& worklist, const MetricView& metric);
void list_large_cells(Worklist& worklist, const MetricView& metric, double max_volume);
void list_ears(Worklist& worklist);

/// The longest edges of the listed cells. One waits while a cell on it has an edge that is longer
/// by the factor `margin`, so an edge that cannot be split is not surrounded by ever flatter cells.
[[nodiscard]] Buffer<EdgeSplit> find_splits(Worklist& worklist, const MetricView& metric,
                                            double margin);

/// See `add_echoes`.
[[nodiscard]] Buffer<Index> echo_splits(DeviceMesh& whole, Buffer<EdgeSplit>& splits);
void give_up_splits(Worklist& worklist, Span<const EdgeSplit> splits);

[[nodiscard]] Buffer<Split> splits_of(Device& device, Span<const EdgeSplit> splits);
[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh,
                                   Span<const EdgeSplit> splits);

[[nodiscard]] double longest_of(Device& device, Span<const EdgeSplit> splits);

/// `all` are the candidates.
void make_splits(Worklist& worklist, Claims& claims, Metric& metric, BucketsView buckets,
                 Span<const Index> winners, Span<const EdgeSplit> all);

}  // namespace tetrefine::BACKEND
