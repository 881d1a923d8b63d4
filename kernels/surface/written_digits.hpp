#pragma once

// A text file does not say how its coordinates were rounded, but their digits show it.

#include "kernels/geometry/vector.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

/// The significant decimal digits of a number, or 10 for any more.
DEVICE inline int digits_of(double value) {
  double scaled = fabs(value);
  if (scaled == 0) return 0;
  while (scaled < 1) scaled *= 10;
  while (scaled >= 10) scaled /= 10;
  int digits = 1;
  for (; digits < 10 && fabs(scaled - rint(scaled)) > 1e-14 * scaled; scaled *= 10) ++digits;
  return digits;
}

/// The rounding of a coordinate of this size, by the digits that a fiftieth or more of them have,
/// from 6 on; or 0. The rest may be from an earlier run.
[[nodiscard]] inline double written_rounding(Device& device, Span<const Point> points,
                                             double size) {
  // A sample is enough.
  const size_t stride = 1 + points.size() / 1024;
  const size_t count = 3 * (points.size() / stride);
  constexpr int single = 11;
  const Buffer<int> kinds = tabulate<int>(device, "digits", count, [=] DEVICE(Index i) {
    const double value = coordinate(points[i / 3 * stride], static_cast<int>(i % 3));
    const int digits = digits_of(value);
    // Abaqus writes floats with nine digits.
    const bool is_single = digits == 9 && fabs(value) < 1e30 &&
                           fabs(static_cast<float>(value) - value) < 5e-9 * fabs(value);
    return is_single ? single : digits;
  });
  std::array<size_t, single + 1> counts{};
  for (const int kind : kinds.to_host()) ++counts.at(kind);
  if (50 * counts[single] > count && counts[single] > 2 * counts[9]) return 0x1p-23 * size;
  const auto* const most = std::max_element(&counts[6], &counts[10]);
  const auto digits = static_cast<double>(most - counts.data());
  return 50 * *most > count ? std::pow(10.0, std::ceil(std::log10(size)) - digits) / 2 : 0;
}

}  // namespace tetrefine::BACKEND
