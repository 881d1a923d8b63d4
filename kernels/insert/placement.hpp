#pragma once

#include <optional>

#include "kernels/insert/placed_points.hpp"
#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Decides once, against the input mesh, where each point goes. One within the snap distance of a
/// surface moves onto the nearest triangle, and onto that triangle's nearest edge if it is then as
/// near to that. Surfaces never move: bending them to meet the points would fold them.
[[nodiscard]] PlacedPoints place_points(DeviceMesh& mesh, Span<const Point> points,
                                        std::optional<double> snap_distance);

}  // namespace tetrefine::BACKEND
