#pragma once

// The round, which every operation runs through:
//
//     propose buckets -> nominate some that share no cell -> rewrite those -> repeat

#include <optional>
#include <vector>

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/buckets.hpp"
#include "kernels/round/claims.hpp"
#include "kernels/round/families.hpp"
#include "kernels/round/size_log.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::BACKEND {

struct Proposal {
  Buckets buckets;
  /// For `Progress::waiting`.
  size_t waiting = 0;
  /// In a mesh with twins.
  std::optional<Families> families;
};

/// A kind of local change to the mesh.
class Operation {
 public:
  virtual ~Operation() = default;

  /// The candidates of the next round, or nothing once the work is done.
  [[nodiscard]] virtual std::optional<Proposal> propose(Index round) = 0;

  /// Carries out the winners. If it throws, the mesh must be valid.
  virtual void rewrite(BucketsView buckets, Span<const Index> winners) = 0;
};

/// One call of the public API: runs operations, and keeps the statistics of their rounds.
class Step {
 public:
  Step(DeviceMesh& mesh, Claims& claims, const StepOptions& options);

  /// Runs rounds until the operation is done or the caller cancels. Returns how many.
  size_t run(Operation& operation);

  /// Records a round that rewrote each of the mesh's `cells` by itself, with nothing to nominate.
  void record_round_of_all_cells(size_t cells);

  [[nodiscard]] bool is_cancelled() const { return cancelled_; }
  /// The result lacks its transfer.
  [[nodiscard]] StepResult finish();

 private:
  void end_round(size_t waiting);

  DeviceMesh& mesh_;
  Claims& claims_;
  const StepOptions& options_;
  std::vector<RoundStatistics> rounds_;
  SizeLog bucket_sizes_;
  bool cancelled_ = false;
};

}  // namespace tetrefine::BACKEND
