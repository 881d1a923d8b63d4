#pragma once

// Where the points that go into a mesh by cavities are, from round to round.

#include "kernels/delaunay/cavities.hpp"
#include "kernels/insert/candidates.hpp"
#include "kernels/round/claims.hpp"

namespace tetrefine::BACKEND {

/// The points away from the surfaces, by their places along a curve.
struct FreePoints {
  PlacedPointsView placed;
  Span<const Index> curve;
  Span<Index> hints;
  Span<Byte> finished;
};

/// Finds each candidate's cell by walking, and merges it or chooses its split. One whose walks
/// fail withdraws. If most do and `may_search` is set, a tree is built, which always finds the
/// cell.
[[nodiscard]] Candidates propose_free_points(Device& device, const MeshView& mesh,
                                             const FreePoints& points, Span<const Index> candidates,
                                             bool may_search);

/// Notes that the winners need no more rounds.
void mark_finished(Device& device, const FreePoints& points, Span<const Index> candidates,
                   Span<const Index> winners);

/// Moves each point that waits on a surface, and whose cell was in a cavity, to the nearest
/// surface face of the new cells. `claims` must be newly renewed.
void relocate_surface_points(Device& device, const MeshView& mesh, const Cone& cone,
                             ClaimsView claims, const PlacedPointsView& points,
                             Span<const Index> listed);

}  // namespace tetrefine::BACKEND
