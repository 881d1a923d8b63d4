#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tetrefine::io {

/// Whether the numbers say nothing that their order does not: they count from 0 or 1, and go on
/// from so many earlier items.
[[nodiscard]] inline bool only_count(std::span<const std::int64_t> numbers,
                                     std::size_t earlier = 0) {
  if (numbers.empty()) return true;
  std::int64_t next = static_cast<std::int64_t>(earlier) + (numbers.front() == 0 ? 0 : 1);
  return std::ranges::all_of(numbers, [&](std::int64_t number) { return number == next++; });
}

}  // namespace tetrefine::io
