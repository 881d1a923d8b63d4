#pragma once

#include "engine/steps/step.hpp"
#include "kernels/operations/refine/goal.hpp"
#include "kernels/operations/refine/seam.hpp"
#include "kernels/rewrite/split.hpp"

namespace tetrefine::BACKEND {

/// Splits terminal edges at their midpoints until the goal is met or `max_cells` is reached.
class Bisection final : public Operation {
 public:
  Bisection(DeviceMesh& mesh, Claims& claims, Goal& goal, size_t max_cells);

  std::optional<Proposal> propose(Index round) override;
  void rewrite(BucketsView buckets, Span<const Index> winners) override;

  [[nodiscard]] bool reached_max_cells() const { return reached_max_cells_; }
  /// Whether the last round left a vertex short of its surface.
  [[nodiscard]] bool has_stranded() const { return has_stranded_; }
  /// The cells that still miss the goal. No round may follow.
  [[nodiscard]] Buffer<Index> unmet_cells();

  /// Whether it then ends. Splitting on round such a vertex would leave it ever farther behind.
  bool waits_for_stranded = false;

 private:
  /// Assesses the cells. Under a budget, only the most urgent are left wanted.
  void request(const CellSet& cells);
  [[nodiscard]] BisectionView state() { return {edges_.span(), needs_.span()}; }

  DeviceMesh& mesh_;
  Claims& claims_;
  Goal& goal_;
  size_t max_cells_;
  Buffer<Byte> edges_;
  Buffer<Byte> needs_;
  Buffer<Index> any_stuck_;
  Buffer<Split> splits_;
  /// In a part that runs in step with others.
  std::optional<Seam> seam_;
  bool reached_max_cells_ = false;
  /// The cells that waited in the last round, if no family entered it.
  size_t waited_in_vain_ = 0;
  bool is_done_ = false;
  bool has_stranded_ = false;
};

/// Splits those edges, and no others but their twins.
void split_edges(Step& step, DeviceMesh& mesh, Claims& claims, Buffer<Simplex> edges,
                 size_t max_cells);

/// Makes sure that no cell has an edge and its twin.
void part_twins(Step& step, DeviceMesh& mesh, Claims& claims, size_t max_cells = ~size_t{0});

}  // namespace tetrefine::BACKEND
