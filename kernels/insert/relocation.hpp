#pragma once

#include "kernels/insert/placed_points.hpp"
#include "kernels/round/fracture.hpp"

namespace tetrefine::BACKEND {

/// Moves each point that still waits, and whose cell was split, into a child. It looks at the
/// listed points, or else at all.
void relocate_points(Device& device, const MeshView& mesh, const FractureView& fracture,
                     const PlacedPointsView& points, std::optional<Span<const Index>> listed);

}  // namespace tetrefine::BACKEND
