#pragma once

// A collapse merges a vertex into a neighbour. The cells on their edge go, and the vertex's other
// cells take the neighbour in its place.

#include "kernels/operations/remesh/worklist.hpp"
#include "kernels/rewrite/refill.hpp"

namespace tetrefine::BACKEND {

struct Collapse {
  /// The vertex that goes.
  Seed seed;
  Index into;
  Index bucket_size;
  Index merit;
  Index new_cells;
};

struct CollapseRule {
  /// No collapse leaves a worse cell, unless its cells had one.
  double min_quality;
  /// Instead it is for the cells under that, must leave better ones, and may take edges twice as
  /// long.
  bool mends = false;
  /// In its place beside fixed vertices, where moves can mend less.
  double min_quality_at_fixed = min_quality;

  double min_shape_at_fixed = shape_of_quality(min_quality_at_fixed);
  double min_shape = shape_of_quality(min_quality);
  Purpose purpose = mends ? Purpose::mend : Purpose::collapse;
};

/// For each listed vertex, the collapse along a short edge that leaves the best cells. The gauge is
/// a `MeasureView` or a `MetricView`.
template <class Gauge>
[[nodiscard]] Buffer<Collapse> find_collapses(Worklist& worklist, const Gauge& measure,
                                              const CollapseRule& rule, VertexShare share);

[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh,
                                   Span<const Collapse> collapses);

/// `won` has the collapse of each winner. Returns the new cells.
[[nodiscard]] Buffer<Index> make_collapses(DeviceMesh& mesh, BucketsView buckets,
                                           Span<const Index> winners, Span<const Collapse> won);

}  // namespace tetrefine::BACKEND
