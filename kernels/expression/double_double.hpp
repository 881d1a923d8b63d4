#pragma once

// Numbers with about twice a double's digits, without fused multiply-add (Dekker, 1971).

#include "kernels/parallel/platform.hpp"

namespace tetrefine::BACKEND::elementary {

/// The sum of two doubles, of which `high` is the rounded value.
struct DoubleDouble {
  double high;
  double low = 0;
};

DEVICE inline DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_taken = sum - a;
  return {sum, (a - (sum - b_taken)) + (b - b_taken)};
}

/// The first 26 bits, which leave a rest of 26: any two such halves multiply exactly.
DEVICE inline double leading_half(double value) {
  const double shifted = value * (0x1p27 + 1);
  return shifted - (shifted - value);
}

/// For factors and products below 2^996.
DEVICE inline DoubleDouble exact_product(double a, double b) {
  const double product = a * b;
  const double a_high = leading_half(a);
  const double b_high = leading_half(b);
  const double a_low = a - a_high;
  const double b_low = b - b_high;
  return {product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low};
}

DEVICE inline DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

DEVICE inline DoubleDouble operator*(double a, DoubleDouble b) {
  const DoubleDouble product = exact_product(a, b.high);
  return exact_sum(product.high, product.low + a * b.low);
}

DEVICE inline DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
  const double quotient = a.high / b.high;
  return exact_sum(quotient, (a + -quotient * b).high / b.high);
}

}  // namespace tetrefine::BACKEND::elementary
