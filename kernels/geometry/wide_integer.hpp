#pragma once

// The integer arithmetic behind the exact predicates.

#include <cmath>

#include "kernels/device/bits.hpp"

namespace tetrefine::BACKEND {

/// A double as `mantissa * 2^exponent`, with an odd mantissa unless it is 0.
struct Dyadic {
  std::int64_t mantissa = 0;
  int exponent = 0;

  DEVICE explicit Dyadic(double value) {
    const auto bits = bits_as<Word>(value);
    const int biased = static_cast<int>((bits >> 52) & 0x7FF);
    const Word digits = (bits & ((Word{1} << 52) - 1)) | (biased == 0 ? 0 : Word{1} << 52);
    if (digits == 0) return;
    const int zeros = lowest_bit(digits);
    mantissa = static_cast<std::int64_t>(digits >> zeros) * (value < 0 ? -1 : 1);
    exponent = (biased == 0 ? 1 : biased) - 1075 + zeros;
  }

  /// The value is under `2^top()` in magnitude.
  [[nodiscard]] DEVICE int top() const {
    return exponent + bit_width(static_cast<Word>(mantissa < 0 ? -mantissa : mantissa));
  }
};

/// Negates a two's complement number, least significant limb first.
DEVICE inline void negate_limbs(Word* limbs, int count) {
  Word carry = 1;
  for (int i = 0; i < count; ++i) {
    limbs[i] = ~limbs[i] + carry;
    carry = carry != 0 && limbs[i] == 0 ? 1 : 0;
  }
}

/// The number times `2^exponent`, to nearly full precision. Its sign is exact: a value that
/// would underflow becomes the least subnormal. The limbs are consumed.
DEVICE inline double limbs_to_double(Word* limbs, int count, int exponent) {
  const bool negative = (limbs[count - 1] >> 63) != 0;
  if (negative) negate_limbs(limbs, count);
  double leading = 0;
  int position = 0;
  for (int i = 0; i < count; ++i) {
    if (limbs[i] == 0) continue;
    leading = static_cast<double>(limbs[i]);
    if (i > 0) leading += static_cast<double>(limbs[i - 1]) * 0x1p-64;
    position = i;
  }
  if (leading == 0) return 0;
  const int scale = exponent + 64 * position;
  const double magnitude = scale < -1022 ? 0x1p-1074 : ldexp(leading, scale);
  return negative ? -magnitude : magnitude;
}

/// A two's complement integer of fixed width. The caller sees to it that nothing overflows.
template <int Limbs>
struct WideInteger {
  Word limbs[Limbs];

  DEVICE explicit WideInteger(__int128_t value) {
    limbs[0] = static_cast<Word>(value);
    limbs[1] = static_cast<Word>(value >> 64);
    for (int i = 2; i < Limbs; ++i) limbs[i] = value < 0 ? ~Word{0} : 0;
  }

  DEVICE WideInteger& operator+=(const WideInteger& other) {
    __uint128_t carry = 0;
    for (int i = 0; i < Limbs; ++i) {
      carry += __uint128_t{limbs[i]} + other.limbs[i];
      limbs[i] = static_cast<Word>(carry);
      carry >>= 64;
    }
    return *this;
  }

  DEVICE WideInteger times_unsigned(Word factor) const {
    WideInteger product = *this;
    __uint128_t carry = 0;
    for (int i = 0; i < Limbs; ++i) {
      carry += __uint128_t{limbs[i]} * factor;
      product.limbs[i] = static_cast<Word>(carry);
      carry >>= 64;
    }
    return product;
  }

  DEVICE WideInteger operator*(std::int64_t factor) const {
    WideInteger product = times_unsigned(static_cast<Word>(factor < 0 ? -factor : factor));
    if (factor < 0) negate_limbs(product.limbs, Limbs);
    return product;
  }
};

/// A fixed-point number long enough to sum products of any five coordinates without rounding.
class LongAccumulator {
 public:
  /// Five mantissas, and a shift by less than a limb.
  static constexpr int term_limbs = 6;
  using Term = WideInteger<term_limbs>;

  /// The terms' exponents will lie between `lowest` and `highest`.
  DEVICE LongAccumulator(int lowest, int highest)
      : lowest_(lowest), count_((highest - lowest) / 64 + term_limbs) {
    NO_UNROLL
    for (int i = 0; i < count_; ++i) limbs_[i] = 0;
  }

  /// Adds `term * 2^exponent`.
  DEVICE void add(const Term& term, int exponent) {
    const int first = (exponent - lowest_) / 64;
    const Term shifted = term.times_unsigned(Word{1} << ((exponent - lowest_) % 64));
    const Word extension = (shifted.limbs[term_limbs - 1] >> 63) != 0 ? ~Word{0} : 0;
    __uint128_t carry = 0;
    NO_UNROLL
    for (int i = first; i < count_; ++i) {
      carry +=
          __uint128_t{limbs_[i]} + (i - first < term_limbs ? shifted.limbs[i - first] : extension);
      limbs_[i] = static_cast<Word>(carry);
      carry >>= 64;
    }
  }

  [[nodiscard]] DEVICE double take_value() { return limbs_to_double(limbs_, count_, lowest_); }

 private:
  /// Coordinates range from 2^-1074 to `max_coordinate`, which is under 2^200.
  static constexpr int capacity = 5 * (1074 + 200) / 64 + term_limbs;

  int lowest_;
  int count_;
  Word limbs_[capacity];
};

}  // namespace tetrefine::BACKEND
