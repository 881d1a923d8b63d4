#pragma once

// The sizes that one mesh and the ranks are both timed on. `scale` multiplies the cells.

#include <cmath>

#include <fmt/core.h>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::bench {

/// Fine round a sphere of radius 0.3 in the middle of the cube.
inline std::string sphere_size(double scale) {
  return fmt::format(
      "{:f} * sqrt(2) * (0.002 + 0.15 * abs(sqrt((x - 0.5)^2 + (y - 0.5)^2 + (z - 0.5)^2) - 0.3))",
      1 / std::cbrt(scale));
}

inline AdaptTarget front_at(double centre, double scale) {
  return {{fmt::format("{} * (0.003 + 0.2 * abs(hypot(x - {}, y - 0.5, z - 0.5) - 0.2))",
                       1 / std::cbrt(scale), centre)}};
}

}  // namespace tetrefine::bench
