#pragma once

// Elementary functions that give the same bits on every back end, which those of CUDA and the C
// library do not. They use only operations whose results IEEE 754 fixes. Zeros, infinities and
// NaN are treated as in C; docs/expressions.md gives the accuracy.

#include <cmath>
#include <limits>

#include "kernels/device/bits.hpp"
#include "kernels/expression/series.hpp"
#include "kernels/geometry/double_double.hpp"

namespace tetrefine::BACKEND::elementary {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

DEVICE inline DoubleDouble log_of_2() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }
DEVICE inline DoubleDouble log_of_10() { return {0x1.26bb1bbb55516p1, -0x1.f48ad494ea3e9p-53}; }

// Three doubles that sum to pi / 2.
inline constexpr double half_pi = 0x1.921fb54442d18p0;
inline constexpr double half_pi_low = 0x1.1a62633145c07p-54;
inline constexpr double half_pi_lowest = -0x1.f1976b7ed8fbcp-110;

DEVICE inline bool is_positive_finite(double x) { return x > 0 && x < infinity; }
DEVICE inline bool is_integer(double x) { return floor(x) == x; }
DEVICE inline bool has_sign_bit(double x) { return bits_as<Word>(x) >> 63 != 0; }

/// x 2^exponent, in two steps because the power alone may be out of range.
DEVICE inline double scaled(double x, int exponent) {
  const auto power = [](int n) { return bits_as<double>(static_cast<Word>(n + 1023) << 52); };
  return x * power(exponent / 2) * power(exponent - exponent / 2);
}

/// floor(log2(x)) of a positive, finite x.
DEVICE inline int binary_exponent(double x) {
  const auto bits = bits_as<Word>(x);
  return x < 0x1p-1022 ? bit_width(bits) - 1075 : static_cast<int>(bits >> 52) - 1023;
}

// Exponentials and logarithms. The extra digits make results exact wherever a double holds them.

/// e^x = 2^k e^r, where |r| <= log(2) / 2.
DEVICE OUT_OF_LINE inline double wide_exp(DoubleDouble x) {
  if (!(fabs(x.high) < 750)) return x.high < 0 ? 0 : x.high * infinity;
  const double k = floor(x.high * (1 / log_of_2().high) + 0.5);
  const DoubleDouble rest = x + -k * log_of_2();
  const double r = rest.high;
  const DoubleDouble linear = exact_sum(1, r);
  const double tail = r * r * factorial_series<2, 14, 1>(r) + rest.low * linear.high;
  return scaled(linear.high + (linear.low + tail), static_cast<int>(k));
}

/// log(2^k m) = k log(2) + 2 atanh(s), where s = (m - 1) / (m + 1). For a positive, finite x.
DEVICE OUT_OF_LINE inline DoubleDouble wide_log(double x) {
  int k = binary_exponent(x);
  if (scaled(x, -k) > 1.4142) ++k;  // Keeps |s| below 0.172.
  const double m = scaled(x, -k);
  const DoubleDouble s = DoubleDouble{m - 1} / exact_sum(m, 1);
  const double square = s.high * s.high;
  const double tail = square * (s.high * odd_series<3, 23>(square) + s.low);
  return k * log_of_2() + DoubleDouble{2 * s.high, 2 * s.low} + DoubleDouble{2 * tail};
}

/// The logarithm, to any base, of what is not positive and finite.
DEVICE inline double singular_log(double x) {
  return x == 0 ? -infinity : x < 0 ? not_a_number : x;
}

DEVICE inline double exp(double x) { return wide_exp({x}); }

DEVICE inline double log(double x) {
  return is_positive_finite(x) ? wide_log(x).high : singular_log(x);
}

DEVICE inline double log2(double x) {
  return is_positive_finite(x) ? (wide_log(x) / log_of_2()).high : singular_log(x);
}

DEVICE inline double log10(double x) {
  return is_positive_finite(x) ? (wide_log(x) / log_of_10()).high : singular_log(x);
}

// Powers and roots.

/// For small exponents: the error grows with each factor.
DEVICE inline double integer_power(double base, int exponent) {
  double power = 1;
  for (int left = exponent < 0 ? -exponent : exponent; left > 0; --left) power *= base;
  return exponent < 0 ? 1 / power : power;
}

/// For a base without a sign, and an exponent that is neither 0 nor NaN.
DEVICE inline double unsigned_power(double base, double exponent) {
  if (base == 1 || base != base) return base;
  if (!is_positive_finite(base) || fabs(exponent) > 0x1p64) {
    return (base > 1) == (exponent > 0) ? infinity : 0;
  }
  return exponent == 0.5 ? sqrt(base) : wide_exp(exponent * wide_log(base));
}

DEVICE inline double pow(double base, double exponent) {
  if (exponent == 0 || base == 1) return 1;
  if (exponent != exponent) return exponent;
  if (is_positive_finite(-base) && !is_integer(exponent)) return not_a_number;
  const double power = unsigned_power(fabs(base), exponent);
  const bool is_odd = is_integer(exponent) && !is_integer(exponent / 2);
  return is_odd ? copysign(power, base) : power;
}

DEVICE inline double cbrt(double x) {
  if (!is_positive_finite(fabs(x))) return x;
  return copysign(wide_exp(wide_log(fabs(x)) / DoubleDouble{3}), x);
}

/// Unlike C's, this is NaN if any argument is, even beside an infinity.
DEVICE inline double hypot(double x, double y, double z) {
  const double size = fabs(x) + fabs(y) + fabs(z);
  const double scale = size > 0x1p500 ? 0x1p-600 : size < 0x1p-400 ? 0x1p600 : 1;
  const auto square = [scale](double value) { return (value * scale) * (value * scale); };
  return sqrt(square(x) + square(y) + square(z)) / scale;
}

// Hyperbolic functions.

/// e^x / 2, which is finite a little further than e^x.
DEVICE inline double half_exp(double x) {
  return x < 750 ? wide_exp(DoubleDouble{x} + -1 * log_of_2()) : x * infinity;
}

DEVICE inline double sinh(double x) {
  if (fabs(x) < 1) return x + x * x * x * factorial_series<3, 19, 2>(x * x);
  const double half = half_exp(fabs(x));
  return copysign(half - 0.25 / half, x);
}

DEVICE inline double cosh(double x) {
  const double half = half_exp(fabs(x));
  return half + 0.25 / half;
}

DEVICE inline double tanh(double x) {
  if (fabs(x) < 1) return sinh(x) / cosh(x);
  return copysign(1 - 2 / (exp(2 * fabs(x)) + 1), x);
}

// Circular functions.

/// sin(x + turns pi / 2).
DEVICE OUT_OF_LINE inline double turned_sine(double x, int turns) {
  if (!(fabs(x) < infinity)) return not_a_number;
  // The rounded period moves such an angle by less than its own rounding.
  if (fabs(x) > 0x1p48) x = fmod(x, 4 * half_pi);
  const double k = floor(x * (1 / half_pi) + 0.5);
  const DoubleDouble rest =
      DoubleDouble{x} + exact_product(-k, half_pi) + -k * DoubleDouble{half_pi_low, half_pi_lowest};
  const double r = rest.high;
  const double square = r * r;
  const auto quadrant = static_cast<std::int64_t>(k) + turns;
  const double value = (quadrant & 1) == 0
                           ? r + (rest.low - r * square * factorial_series<3, 19, 2>(-square))
                           : 1 - (r * rest.low + square * factorial_series<2, 18, 2>(-square));
  return (quadrant & 2) == 0 ? value : -value;
}

DEVICE inline double sin(double x) { return x == 0 ? x : turned_sine(x, 0); }
DEVICE inline double cos(double x) { return turned_sine(x, 1); }
DEVICE inline double tan(double x) { return sin(x) / cos(x); }

/// eighths pi / 4 + angle.
DEVICE inline double turned(int eighths, double angle) {
  return eighths * (half_pi / 2) + (angle + eighths * (half_pi_low / 2));
}

/// atan(t) for t from 0 to 1. Above tan(pi / 8) it measures from the diagonal.
DEVICE inline double octant_angle(double t) {
  const bool is_steep = t > 0.4142;
  const double s = is_steep ? (t - 1) / (t + 1) : t;
  return turned(is_steep ? 1 : 0, s - s * s * s * odd_series<3, 43>(-s * s));
}

DEVICE OUT_OF_LINE inline double atan2(double y, double x) {
  const double rise = fabs(y);
  const double run = fabs(x);
  const bool is_steep = rise > run;
  const double slope = rise == run ? (run == 0 ? 0 : 1) : is_steep ? run / rise : rise / run;
  const double angle = octant_angle(slope);
  if (has_sign_bit(x)) return copysign(is_steep ? turned(2, angle) : turned(4, -angle), y);
  return copysign(is_steep ? turned(2, -angle) : angle, y);
}

DEVICE inline double atan(double x) { return atan2(x, 1); }
DEVICE inline double asin(double x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
DEVICE inline double acos(double x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

}  // namespace tetrefine::BACKEND::elementary
