#pragma once

// The predicates in GMP's rationals: an oracle that shares no code with the engine.

#include <array>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::testing {

/// 1 for a positive cell, 0 for a flat one, -1 for an inverted one.
[[nodiscard]] int rational_orientation(const std::array<Point, 4>& cell);

/// 1 if the point is inside the sphere of a positive cell, 0 if on it, -1 if outside.
[[nodiscard]] int rational_in_sphere(const std::array<Point, 4>& cell, const Point& point);

}  // namespace tetrefine::testing
