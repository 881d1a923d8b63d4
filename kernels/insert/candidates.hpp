#pragma once

#include "kernels/insert/placed_points.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/split.hpp"

namespace tetrefine::BACKEND {

/// The points that go in during a pass.
[[nodiscard]] Buffer<Index> points_of_pass(Device& device, const PlacedPointsView& points,
                                           Stage pass);

/// Points that try to go in, and the split by which each would.
struct Candidates {
  Buffer<Index> points;
  Buffer<Split> splits;
};

/// Sorts the `waiting` points into buckets by cell, and drops those that have left the pass. Merges
/// those that are at a vertex, and proposes the most central of each cell's others. One with no
/// valid split is demoted from its surface, or else fails.
[[nodiscard]] Candidates propose_by_cell(Device& device, const MeshView& mesh,
                                         const PlacedPointsView& points, Stage pass,
                                         Buffer<Index>& waiting, Index round);

/// The positions of the listed points; anything for an entry that is `no_index`.
[[nodiscard]] Buffer<Point> positions_of(Device& device, const PlacedPointsView& points,
                                         Span<const Index> listed);

/// The vertices that the winners are to become.
struct NewVertices {
  Buffer<Index> numbers;
  Buffer<Point> positions;
  VertexRows rows;
};

[[nodiscard]] NewVertices vertices_for(DeviceMesh& mesh, const PlacedPointsView& points,
                                       const Candidates& candidates, Span<const Index> winners);

/// Marks the point of each winning split as inserted, at the matching one of `vertices`.
void mark_inserted(Device& device, const PlacedPointsView& points, const Candidates& candidates,
                   Span<const Index> winners, Span<const Index> vertices);

}  // namespace tetrefine::BACKEND
