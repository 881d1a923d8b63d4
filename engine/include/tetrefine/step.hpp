#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine {

namespace detail {
class TransferBackend;
}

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
  /// Called after each round, when the mesh is valid and may be read. Return false to stop there.
  std::function<bool(const Progress&)> on_round;
};

struct RoundStatistics {
  std::size_t candidates = 0;
  std::size_t winners = 0;
  /// The cells in each winner's bucket.
  Summary bucket_size;

  friend bool operator==(const RoundStatistics&, const RoundStatistics&) = default;
};

/// A sparse matrix by rows: row `i` holds the entries from `offsets[i]` up to `offsets[i + 1]`.
struct SparseRows {
  std::vector<std::size_t> offsets{0};
  std::vector<Index> columns;
  std::vector<double> weights;
};

/// How the mesh after a step derives from the mesh before it.
class Transfer {
 public:
  Transfer() = default;
  explicit Transfer(std::shared_ptr<const detail::TransferBackend> backend)
      : backend_(std::move(backend)) {}

  /// For each cell, the old cell that it came from.
  [[nodiscard]] Array<Index> cell_parents() const;
  /// How many cells each old cell became.
  [[nodiscard]] Summary children_per_parent() const;
  /// One row for each vertex, with its weights on the old vertices.
  [[nodiscard]] SparseRows vertex_weights() const;

 private:
  std::shared_ptr<const detail::TransferBackend> backend_;
};

/// What every step returns.
struct StepResult {
  std::vector<RoundStatistics> rounds;
  Transfer transfer;
  /// Whether `on_round` stopped the step.
  bool cancelled = false;
};

}  // namespace tetrefine
