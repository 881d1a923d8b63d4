#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "tetrefine/statistics.hpp"
#include "tetrefine/transfer.hpp"

namespace tetrefine {

/// How buckets that share a cell are decided between.
enum class Nomination {
  /// Larger buckets first. The result is the same on every run, thread count and back end.
  priority,
  /// First come, first served. The result is valid, but may differ from run to run.
  race,
};

/// Where a step stands after a round.
struct Progress {
  /// Rounds finished in this step.
  std::size_t rounds = 0;
  std::size_t cells = 0;
  /// The points or cells that the last round began with.
  std::size_t waiting = 0;
};

/// The options that every step takes.
struct StepOptions {
  Nomination nomination = Nomination::priority;
  /// Called after each round, when the mesh is valid and may be read, but not changed. Return false
  /// to stop there.
  std::function<bool(const Progress&)> on_round;
  /// Lets the transfer carry real cell values through a step that does more than split cells. It
  /// keeps where the old and the new cells are, in about 25 bytes each. The mesh's own fields do
  /// not need it.
  bool record_cell_weights = false;
};

struct RoundStatistics {
  std::size_t candidates = 0;
  std::size_t winners = 0;
  /// The cells in each winner's bucket.
  Summary bucket_size;

  friend bool operator==(const RoundStatistics&, const RoundStatistics&) = default;
};

/// What every step returns.
struct StepResult {
  std::vector<RoundStatistics> rounds;
  Transfer transfer;
  /// Whether `on_round` stopped the step.
  bool cancelled = false;
};

}  // namespace tetrefine
