#pragma once

// Numbers from 0 to 1, such as that of `mark_top`.

#include <cmath>
#include <cstdint>

#include "kernels/device/words.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine {

inline void check_fraction(double fraction, const std::string& name = "the fraction") {
  if (fraction >= 0 && fraction <= 1) return;
  throw InvalidInput(name + " is " + in_words(fraction) + ", but must be from 0 to 1");
}

/// Rounded up, but forgiving the fraction's own rounding, so that 0.3 of 10 is 3.
[[nodiscard]] inline std::uint64_t share_of(std::uint64_t total, double fraction) {
  if (fraction == 1) return total;
  return static_cast<std::uint64_t>(
      std::ceil(fraction * (1 - 0x1p-44) * static_cast<double>(total)));
}

}  // namespace tetrefine
