#pragma once

// Finds the cells of the points that go into a mesh by cavities: by walks, then by walks from
// renewed hints, and then in a tree.

#include "kernels/delaunay/feed.hpp"
#include "kernels/insert/placed_points.hpp"

namespace tetrefine::BACKEND {

/// The points away from the surfaces, by their places along a curve.
struct FreePoints {
  PlacedPointsView placed;
  Span<const Index> curve;
  Span<Index> hints;
  Span<Byte> finished;

  [[nodiscard]] DEVICE Point position_at(const MeshView& /*mesh*/, Index place) const {
    return placed.positions[curve[place]];
  }
  /// Of a finished point; `no_index` if it has failed.
  [[nodiscard]] DEVICE Index vertex_at(Index place) const {
    return placed.states[curve[place]].place;
  }
  [[nodiscard]] DEVICE static bool has_position(Index vertex) { return vertex != no_index; }
};

/// Where a round's candidates are.
struct Homes {
  /// Their numbers among the placed points.
  Buffer<Index> points;
  /// `no_index` for one that is lost.
  Buffer<Index> cells;
  /// If so, no cell holds those that are still lost.
  bool are_searched = false;
};

/// Renewals and trees pass over all the cells, so lost candidates wait until one is worth its cost.
class HomeFinder {
 public:
  explicit HomeFinder(size_t cell_count) : cells_when_all_found_(cell_count) {}

  /// For the `candidates` that the feed has just admitted.
  [[nodiscard]] Homes find(Device& device, const MeshView& mesh, const FreePoints& points,
                           const Feed& feed, Span<const Index> candidates);

 private:
  size_t cells_when_all_found_;
  size_t lost_since_renewal_ = 0;
  bool has_lost_any_ = false;
};

}  // namespace tetrefine::BACKEND
