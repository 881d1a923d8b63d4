#pragma once

// When the sweeps of an adaptation stop paying.

#include <algorithm>

#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// What one sweep did and left.
struct SweepOutcome {
  double cells = 0;
  /// The vertices that came or went.
  double resized = 0;
  /// In the metric.
  double longest_split = 0;
  /// Of the poor cells, those among which something has changed.
  double poor_cells = 0;

  /// Whether the halves of some edge are too long again, or nearly.
  [[nodiscard]] bool is_refining() const { return longest_split > 2; }
};

class Convergence {
 public:
  /// Only so many vertices are worked on at first.
  explicit Convergence(double awake = infinity) : awake_(awake) {}

  /// The bulk of the mesh must have settled, and so must the last few spots.
  bool is_reached_with(const SweepOutcome& now) {
    const bool is_calm = has_settled(now);
    idle_sweeps_ = sets_a_record(now) ? 0 : idle_sweeps_ + 1;
    last_ = now;
    // It takes about three sweeps to halve a size, and progress shows only then.
    return is_calm && idle_sweeps_ >= (now.is_refining() ? 6 : now.poor_cells > 0 ? 2 : 0);
  }

 private:
  /// A figure has moved if it has changed by the first share, and fallen if by the second.
  static constexpr double slightly = 0.02;
  static constexpr double clearly = 0.1;

  /// Hardly any vertex comes or goes; or as many do each time, to no effect.
  [[nodiscard]] bool has_settled(const SweepOutcome& now) const {
    const double vertices = std::min(now.cells / 6, awake_);
    return now.resized <= slightly * vertices ||
           (std::abs(now.cells - last_.cells) < slightly * now.cells &&
            now.resized > (1 - clearly) * last_.resized);
  }

  bool sets_a_record(const SweepOutcome& now) {
    const bool is_deeper =
        now.is_refining() &&
        (now.cells > most_cells_ || now.longest_split < (1 - clearly) * longest_split_);
    if (!is_deeper && now.poor_cells >= poor_cells_) return false;
    poor_cells_ = now.poor_cells;
    if (is_deeper) {
      most_cells_ = std::max(most_cells_, now.cells);
      longest_split_ = now.longest_split;
    }
    return true;
  }

  double awake_;
  SweepOutcome last_;
  /// The records so far.
  double most_cells_ = 0;
  double longest_split_ = infinity;
  double poor_cells_ = infinity;
  int idle_sweeps_ = 0;
};

}  // namespace tetrefine::BACKEND
