#pragma once

#include <cstring>

#include "kernels/parallel/platform.hpp"

namespace tetrefine::BACKEND {

template <class To, class From>
HOST_DEVICE inline To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// The bits needed to write `value`.
HOST_DEVICE inline int bit_width(Word value) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(value));
#else
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
#endif
}

/// The position of the lowest set bit of a value that has one.
DEVICE inline int lowest_bit(Word value) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(value)) - 1;
#else
  return __builtin_ctzll(value);
#endif
}

DEVICE inline int count_bits(unsigned value) {
#ifdef __CUDA_ARCH__
  return __popc(value);
#else
  return __builtin_popcount(value);
#endif
}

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
