#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/operations/insert/placed_points.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/rewrite/split.hpp"

namespace tetrefine::BACKEND {

/// The points that go in during a pass.
[[nodiscard]] Buffer<Index> points_of_pass(Device& device, const PlacedPointsView& points,
                                           Stage pass);

/// The points of a pass that are still to go in.
struct WaitingPoints {
  Stage pass;
  /// By their cells in the last round. The first round of the free pass sorts nothing, and has no
  /// offsets.
  Runs runs;
  /// For each of them, a number that stands for its cell, or `key_count` if it has left the pass.
  /// If there are none, the cells' slots serve.
  Buffer<Index> keys;
  size_t key_count = 0;
  /// The cells that held them in the last round.
  size_t cell_count = 0;

  WaitingPoints(Device& device, const PlacedPointsView& points, Stage of_pass)
      : pass(of_pass), runs{points_of_pass(device, points, of_pass)} {}

  [[nodiscard]] size_t size() const { return runs.items.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
};

/// Points that try to go in, and the split by which each would.
struct Candidates {
  Buffer<Index> points;
  Buffer<Split> splits;
  /// Of the points.
  Buffer<Index> ids;
  /// In a mesh with twins: where each goes. An echo is of no point.
  Buffer<Point> positions;
};

/// Sorts the `waiting` points into buckets by cell, and drops those that have left the pass. Merges
/// those that are at a vertex, and proposes the most central of each cell's others. One with no
/// valid split is demoted from its surface, or else fails.
[[nodiscard]] Candidates propose_by_cell(Device& device, const MeshView& mesh,
                                         const PlacedPointsView& points, WaitingPoints& waiting,
                                         Index round);

/// See `add_echoes`.
[[nodiscard]] Buffer<Index> echo_candidates(DeviceMesh& whole, const PlacedPointsView& points,
                                            Candidates& candidates);
void fail_candidates(Device& device, const PlacedPointsView& points, const Candidates& candidates,
                     Span<const Index> listed);

/// The positions of the listed points; anything for an entry that is `no_index`.
[[nodiscard]] Buffer<Point> positions_of(Device& device, const PlacedPointsView& points,
                                         Span<const Index> listed);

/// The vertices that the winners are to become.
struct NewVertices {
  Buffer<Index> numbers;
  /// In the mesh's spare room, or in `copied_positions` if the mesh has some of them already.
  Span<Point> positions;
  /// For those that are appended.
  VertexRows rows;
  Buffer<Point> copied_positions;
};

/// Makes them, and marks their points as inserted.
[[nodiscard]] NewVertices promote_winners(DeviceMesh& mesh, PlacedPoints& placed,
                                          const Candidates& candidates, Span<const Index> winners);

}  // namespace tetrefine::BACKEND
