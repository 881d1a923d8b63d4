#pragma once

// Where the points that go into a mesh by cavities are, from round to round.

#include "kernels/delaunay/cavities.hpp"
#include "kernels/delaunay/homes.hpp"
#include "kernels/insert/candidates.hpp"
#include "kernels/round/claims.hpp"

namespace tetrefine::BACKEND {

/// Merges each candidate or chooses its split. One that is lost withdraws.
[[nodiscard]] Candidates propose_free_points(Device& device, const MeshView& mesh,
                                             const FreePoints& points, Span<const Index> candidates,
                                             Homes found);

/// Notes that the winners need no more rounds.
void mark_finished(Device& device, const FreePoints& points, Span<const Index> candidates,
                   Span<const Index> winners);

/// Moves each point that waits on a surface, and whose cell was in a cavity, to the nearest
/// surface face of the new cells. `claims` must be newly renewed.
void relocate_surface_points(Device& device, const MeshView& mesh, const Cone& cone,
                             ClaimsView claims, const PlacedPointsView& points,
                             Span<const Index> listed);

}  // namespace tetrefine::BACKEND
