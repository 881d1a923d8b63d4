#pragma once

#include <bit>
#ifdef __CUDACC__
#include <cuda/std/bit>
#endif

#include "kernels/device/platform.hpp"

namespace tetrefine::BACKEND {

#ifdef __CUDACC__
// `std::bit_width` and `std::countr_zero` compile for a GPU without a warning, and are wrong there.
namespace bit_library = ::cuda::std;
#else
namespace bit_library = std;
#endif

template <class To, class From>
HOST_DEVICE inline To bits_as(const From& from) {
  return std::bit_cast<To>(from);
}

/// The bits needed to write `value`.
HOST_DEVICE inline int bit_width(Word value) {
  return static_cast<int>(bit_library::bit_width(value));
}

/// The position of the lowest set bit of a value that has one.
DEVICE inline int lowest_bit(Word value) {
  if (value == 0) __builtin_unreachable();
  return bit_library::countr_zero(value);
}

DEVICE inline int count_bits(unsigned value) { return bit_library::popcount(value); }

HOST_DEVICE inline bool has_bit(unsigned mask, int bit) { return ((mask >> bit) & 1U) != 0; }

/// A bijection that sends neighbouring values far apart: each step can be undone.
HOST_DEVICE inline std::uint32_t scramble(std::uint32_t value) {
  value = (value ^ (value >> 16)) * 0x9E3779B1U;
  value = (value ^ (value >> 15)) * 0x6A09E667U;
  return value ^ (value >> 16);
}

/// Two 32-bit values in a word, so that one scan sums both or one comparison orders both.
HOST_DEVICE inline Word pack(std::uint32_t high, std::uint32_t low) {
  return (Word{high} << 32) | low;
}
HOST_DEVICE inline std::uint32_t high_half(Word word) {
  return static_cast<std::uint32_t>(word >> 32);
}
HOST_DEVICE inline std::uint32_t low_half(Word word) { return static_cast<std::uint32_t>(word); }

}  // namespace tetrefine::BACKEND
