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
  /// The least shape that it had to leave.
  float floor;
};

struct CollapseRule {
  Purpose purpose;
  double quality;
  double quality_at_fixed;

  /// Along short edges. None leaves a cell under `least`, or beside a fixed vertex under
  /// `least_at_fixed`, unless its cells had a worse one.
  [[nodiscard]] static CollapseRule coarsening(double least, double least_at_fixed) {
    return {Purpose::collapse, least, least_at_fixed};
  }
  /// At the cells under `aim`, along any edge that is not too long. Each must leave better cells.
  [[nodiscard]] static CollapseRule mending(double aim) { return {Purpose::mend, aim, aim}; }

  [[nodiscard]] HOST_DEVICE bool mends() const { return purpose == Purpose::mend; }
};

/// For each listed vertex, the collapse along a short edge that leaves the best cells. The gauge is
/// a `MeasureView` or a `MetricView`.
template <class Gauge>
[[nodiscard]] Buffer<Collapse> find_collapses(Worklist& worklist, const Gauge& measure,
                                              const CollapseRule& rule, VertexShare share);

/// See `add_echoes`.
template <class Gauge>
[[nodiscard]] Buffer<Index> echo_collapses(Worklist& worklist, const Gauge& measure,
                                           const CollapseRule& rule, Buffer<Collapse>& collapses);

[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh,
                                   Span<const Collapse> collapses);

/// `won` has the collapse of each winner. Returns the new cells.
[[nodiscard]] Buffer<Index> make_collapses(DeviceMesh& mesh, BucketsView buckets,
                                           Span<const Index> winners, Span<const Collapse> won);

}  // namespace tetrefine::BACKEND
