#pragma once

// Where the points that go into a mesh by cavities are, from round to round.

#include "kernels/operations/delaunay/lost_walks.hpp"
#include "kernels/operations/insert/candidates.hpp"
#include "kernels/round/claims.hpp"

namespace tetrefine::BACKEND {

/// The points away from the surfaces, by their places along a curve.
struct FreePoints {
  PlacedPointsView placed;
  Span<const Index> curve;

  [[nodiscard]] DEVICE Point position_at(Index place) const {
    return placed.positions[curve[place]];
  }
  /// Of a finished point; `no_index` if it has failed.
  [[nodiscard]] DEVICE Index vertex_at(Index place) const {
    return placed.states[curve[place]].place;
  }
};

[[nodiscard]] Curve lay_curve_of_free_points(Device& device, const PlacedPointsView& points);

/// Locates each candidate, and merges it or chooses its split. One that is lost withdraws.
[[nodiscard]] Candidates propose_free_points(Device& device, const MeshView& mesh,
                                             const FreePoints& points, InsertionQueue& queue,
                                             LostWalks& lost_walks);

/// Notes that the winners need no more rounds.
void mark_finished(Device& device, const QueueView& queue, Span<const Index> winners);

/// Moves each point that waits on a surface, and whose cell was in a cavity, to the nearest
/// surface face of the new cells. `claims` must be newly renewed.
void relocate_surface_points(Device& device, const MeshView& mesh, const Cones& cones,
                             ClaimsView claims, const PlacedPointsView& points,
                             Span<const Index> listed);

/// What a cavity asks of each new cell that its split alone would not make.
struct CellFloor {
  double height;
  double quality;
};

/// Grows each split into a cavity that crosses no surface, and swallows no vertex or stored line.
void grow_in_mesh(Device& device, const MeshView& mesh, CellFloor least,
                  Span<const Point> positions, Span<const Split> splits,
                  const CavityPoolView& pool);

}  // namespace tetrefine::BACKEND
