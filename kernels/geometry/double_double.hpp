#pragma once

// Numbers with about twice a double's digits (Dekker, 1971).

#include <cmath>

#include "kernels/device/platform.hpp"

namespace tetrefine::BACKEND {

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

/// A fused multiply-add that is asked for rounds alike everywhere.
DEVICE inline DoubleDouble exact_product(double a, double b) {
  const double product = a * b;
  return {product, fma(a, b, -product)};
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

}  // namespace tetrefine::BACKEND
