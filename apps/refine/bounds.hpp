#pragma once

#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// A bounding box.
struct Bounds {
  Point low{};
  Point high{};

  [[nodiscard]] double volume() const;
  [[nodiscard]] double diagonal() const;
  /// By magnitude.
  [[nodiscard]] double largest_coordinate() const;
};

/// All 0 if there are no points.
[[nodiscard]] Bounds bounds_of(const std::vector<Point>& points);

}  // namespace tetrefine::app
