#pragma once

#include "kernels/geometry/box.hpp"

namespace tetrefine::BACKEND {

/// Positions along a Hilbert curve through the cube that encloses a box.
class HilbertCurve {
 public:
  static constexpr int max_levels = 21;

  /// The curve visits `2^levels` steps along each axis, and keys have `3 * levels` bits.
  HOST_DEVICE HilbertCurve(const Box& box, int levels)
      : origin_(box.low), side_(largest_coordinate(box.extent())), levels_(levels) {}

  [[nodiscard]] HOST_DEVICE int key_bits() const { return 3 * levels_; }

  [[nodiscard]] DEVICE Word key(const Point& point) const {
    unsigned x = step(point.x - origin_.x);
    unsigned y = step(point.y - origin_.y);
    unsigned z = step(point.z - origin_.z);
    Word gray = 0;
    for (int level = levels_ - 1; level >= 0; --level) {
      // Reflect and exchange the finer bits into the frame of the octant that holds them.
      const unsigned bit = 1U << level;
      if ((x & bit) != 0) x ^= bit - 1;
      turn(x, y, bit);
      turn(x, z, bit);
      gray =
          (gray << 3) | (((x >> level) & 1) << 2) | (((y >> level) & 1) << 1) | ((z >> level) & 1);
    }
    // The octants' bits now spell the position in Gray code.
    for (int shift = 1; shift < 64; shift *= 2) gray ^= gray >> shift;
    return gray;
  }

 private:
  [[nodiscard]] DEVICE unsigned step(double offset) const {
    const auto steps = static_cast<double>(1U << levels_);
    return offset > 0 ? static_cast<unsigned>(std::min(offset / side_ * steps, steps - 1)) : 0;
  }

  DEVICE static void turn(unsigned& first, unsigned& axis, unsigned bit) {
    const bool reflect = (axis & bit) != 0;
    const unsigned exchanged = reflect ? 0 : (first ^ axis) & (bit - 1);
    first ^= reflect ? bit - 1 : exchanged;
    axis ^= exchanged;
  }

  Point origin_;
  double side_;
  int levels_;
};

}  // namespace tetrefine::BACKEND
