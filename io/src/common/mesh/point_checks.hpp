#pragma once

#include <span>

#include "common/files/file_context.hpp"
#include "common/text/numbers.hpp"

namespace tetrefine::io {

/// Throws for the first point with a coordinate that is not finite or is too large.
inline void check_points(const FileContext& file, std::span<const Point> points) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y, z] = points[i];
    if (is_coordinate(x) && is_coordinate(y) && is_coordinate(z)) continue;
    file.fail("point {} is at ({}, {}, {}); coordinates must be finite and at most {} in size", i,
              x, y, z, max_coordinate);
  }
}

}  // namespace tetrefine::io
