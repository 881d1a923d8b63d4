#pragma once

// Taylor series by Horner's rule. The compiler works out the coefficients.

#include "kernels/device/platform.hpp"

namespace tetrefine::BACKEND::elementary {

HOST_DEVICE constexpr double factorial(int n) {
  double product = 1;
  for (int factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

/// 1 / first! + t / (first + step)! + t^2 / (first + 2 step)! + ..., up to last!.
template <int first, int last, int step>
DEVICE double factorial_series(double t) {
  constexpr double coefficient = 1 / factorial(first);
  if constexpr (first >= last) {
    return coefficient;
  } else {
    return coefficient + t * factorial_series<first + step, last, step>(t);
  }
}

/// 1 / first + t / (first + 2) + t^2 / (first + 4) + ..., up to last.
template <int first, int last>
DEVICE double odd_series(double t) {
  if constexpr (first >= last) {
    return 1.0 / first;
  } else {
    return 1.0 / first + t * odd_series<first + 2, last>(t);
  }
}

}  // namespace tetrefine::BACKEND::elementary
