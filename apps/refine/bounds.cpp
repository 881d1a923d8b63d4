#include "bounds.hpp"

#include <algorithm>
#include <cmath>

namespace tetrefine::app {

double Bounds::volume() const { return (high.x - low.x) * (high.y - low.y) * (high.z - low.z); }

double Bounds::diagonal() const {
  return std::hypot(high.x - low.x, high.y - low.y, high.z - low.z);
}

double Bounds::largest_coordinate() const {
  return std::max({-low.x, -low.y, -low.z, high.x, high.y, high.z});
}

Bounds bounds_of(const std::vector<Point>& points) {
  if (points.empty()) return {};
  Point low = points.front();
  Point high = low;
  for (const auto& [x, y, z] : points) {
    low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
    high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
  }
  return {low, high};
}

}  // namespace tetrefine::app
