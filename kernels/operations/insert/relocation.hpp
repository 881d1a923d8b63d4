#pragma once

#include "kernels/operations/insert/candidates.hpp"
#include "kernels/rewrite/fracture.hpp"

namespace tetrefine::BACKEND {

/// Moves each point that waits in a split cell, for this pass or a later one, to the child that
/// holds it. Fills in `waiting.keys`, so that the next round's buckets keep the order of this
/// one's.
void relocate_points(Device& device, const MeshView& mesh, const FractureView& fracture,
                     const PlacedPointsView& points, WaitingPoints& waiting);

}  // namespace tetrefine::BACKEND
