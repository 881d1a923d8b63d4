#pragma once

#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// An axis-aligned box, empty by default.
struct Box {
  Point low{infinity, infinity, infinity};
  Point high{-infinity, -infinity, -infinity};

  HOST_DEVICE void add(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y),
           std::min(low.z, other.low.z)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y),
            std::max(high.z, other.high.z)};
  }

  [[nodiscard]] HOST_DEVICE Point centre() const { return 0.5 * (low + high); }
  [[nodiscard]] HOST_DEVICE Point extent() const { return high - low; }

  [[nodiscard]] DEVICE bool contains(const Point& p) const {
    return low.x <= p.x && p.x <= high.x && low.y <= p.y && p.y <= high.y && low.z <= p.z &&
           p.z <= high.z;
  }

  [[nodiscard]] DEVICE bool meets(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y && low.z <= other.high.z && other.low.z <= high.z;
  }

  /// How far the point is outside, along each axis.
  [[nodiscard]] DEVICE Point gap_to(const Point& p) const {
    const Point below = low - p;
    const Point above = p - high;
    return {std::max(0.0, std::max(below.x, above.x)), std::max(0.0, std::max(below.y, above.y)),
            std::max(0.0, std::max(below.z, above.z))};
  }

  /// It is 0 only if the box contains the point, even where the square underflows.
  [[nodiscard]] DEVICE double squared_distance_to(const Point& p) const {
    const Point gap = gap_to(p);
    return std::max(dot(gap, gap), std::min(gap.x + gap.y + gap.z, 0x1p-1074));
  }
};

template <class... Points>
HOST_DEVICE Box box_of(const Point& first, const Points&... others) {
  Box box{first, first};
  (box.add({others, others}), ...);
  return box;
}

HOST_DEVICE inline Box box_of(const Tetrahedron& tet) {
  return box_of(tet[0], tet[1], tet[2], tet[3]);
}

HOST_DEVICE inline Box widened(const Box& box, const Point& margin) {
  return {box.low - margin, box.high + margin};
}

}  // namespace tetrefine::BACKEND
