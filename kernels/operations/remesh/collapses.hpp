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

/// For each listed vertex, the collapse along a short edge that leaves the best cells. None leaves
/// a worse cell than `min_quality`, unless its cells had one.
[[nodiscard]] Buffer<Collapse> find_collapses(Worklist& worklist, double min_quality);

[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh,
                                   Span<const Collapse> collapses);

/// `won` has the collapse of each winner. Returns the new cells.
[[nodiscard]] Buffer<Index> make_collapses(DeviceMesh& mesh, BucketsView buckets,
                                           Span<const Index> winners, Span<const Collapse> won);

}  // namespace tetrefine::BACKEND
