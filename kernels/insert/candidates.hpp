#pragma once

#include "kernels/insert/placed_points.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/round/split.hpp"

namespace tetrefine::BACKEND {

/// The points that go in during a pass.
[[nodiscard]] Buffer<Index> points_of_pass(Device& device, const PlacedPointsView& points,
                                           Stage pass);

/// Sorts the listed points into buckets by cell, and drops those that have left the pass.
[[nodiscard]] Runs bucket_by_cell(Device& device, size_t cell_count, const PlacedPointsView& points,
                                  Stage pass, Buffer<Index> listed);

/// One point from each bucket, and the split by which it would go in.
struct Candidates {
  Buffer<Index> points;
  Buffer<Split> splits;
};

/// Merges the waiting points that are at a vertex, and proposes the most central of each cell's
/// others. One with no valid split is demoted from its surface, or else fails.
[[nodiscard]] Candidates propose_points(Device& device, const MeshView& mesh,
                                        const PlacedPointsView& points, const Runs& waiting,
                                        Index round);

/// Marks the point of each winning split as inserted, at the matching one of `vertices`.
void mark_inserted(Device& device, const PlacedPointsView& points, const Candidates& candidates,
                   Span<const Index> winners, Span<const Index> vertices);

}  // namespace tetrefine::BACKEND
