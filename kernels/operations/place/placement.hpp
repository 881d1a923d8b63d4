#pragma once

#include "kernels/operations/insert/placed_points.hpp"
#include "kernels/operations/place/query_points.hpp"

namespace tetrefine::BACKEND {

/// Decides once, against the input mesh, where each point goes. One within the snap distance of a
/// surface moves onto the nearest triangle, and onto that triangle's nearest edge if it is then as
/// near to that. Surfaces never move: bending them to meet the points would fold them.
/// Unless the snap distance is given, distinct points go to distinct places.
[[nodiscard]] PlacedPoints place_points(DeviceMesh& mesh, const QueryPoints& query);

}  // namespace tetrefine::BACKEND
