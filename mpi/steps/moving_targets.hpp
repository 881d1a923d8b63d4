#pragma once

// What a caller has given for its vertices, while they change ranks from pass to pass. Mistakes
// show in the constructors, before any cell has moved. What `now` gives holds until the next call.

#include "mpi/steps/passes.hpp"

namespace tetrefine::mpi {

class MovingPins {
 public:
  MovingPins(Passes& passes, const Pins& given);
  [[nodiscard]] const Pins& now();

 private:
  Distribution& mesh_;
  Pins pins_;
  /// Those of the pinned vertices. A new vertex inherits one that is not its own.
  const Matrix* ids_ = nullptr;
  std::vector<std::uint8_t> marks_;
};

class MovingSize {
 public:
  MovingSize(Passes& passes, const SizeTarget& given);
  [[nodiscard]] const SizeTarget& now();

 private:
  SizeTarget target_;
  const Matrix* sizes_ = nullptr;
};

/// It leaves out the gradation.
class MovingMetric {
 public:
  MovingMetric(Passes& passes, const AdaptTarget& given);
  [[nodiscard]] const AdaptTarget& now();

  /// Whether more is known of it as the mesh gets finer.
  [[nodiscard]] bool has_formulas() const { return has_formulas_; }
  /// From now on it is what the present vertices show of it, graded.
  void grade(double gradation);

 private:
  void take(const Matrix& metrics);

  Passes& passes_;
  AdaptTarget target_;
  bool has_formulas_ = false;
  /// Sizes, or logarithms of tensors, which interpolate as one rank's metric does.
  const Matrix* values_ = nullptr;
  std::vector<double> tensors_;
};

}  // namespace tetrefine::mpi
