#pragma once

// Spends a budget of cells on those that miss their target by the most. The rest are held back, and
// released in stages, so that wherever the budget ends the mesh meets the target times one factor.

#include "kernels/operations/refine/goal.hpp"

namespace tetrefine::BACKEND {

/// The logarithm of how far a cell misses its target. A cell with 0 is never released.
using Urgency = std::uint16_t;
inline constexpr Index urgency_count = 4096;
/// It leaves 5 bits of a double's mantissa, so there are 32 urgencies to a factor of 2.
inline constexpr int urgency_shift = 47;

/// `excess` is the cell's length over that which the target allows.
DEVICE inline Urgency urgency_of(double excess) {
  if (!(excess > 1)) return 1;
  const Word steps = (bits_as<Word>(excess) - bits_as<Word>(1.0)) >> urgency_shift;
  return static_cast<Urgency>(std::min<Word>(1 + steps, urgency_count - 1));
}

class Budget {
 public:
  Budget(DeviceMesh& mesh, size_t max_cells)
      : mesh_(mesh), max_cells_(max_cells), urgencies_(mesh.device, 0) {}

  /// One for each cell, for the goal to set as it assesses them.
  [[nodiscard]] Span<Urgency> urgencies();

  /// Makes idle those of the cells, just assessed, whose turn has not come.
  void hold_back(const CellSet& cells, BisectionView state);
  /// Plans the stage anew if the mesh has grown, since a coarse one misjudges a graded size.
  void revise(BisectionView state);
  /// Begins the next stage, once no cell waits. Returns false if none is left to release.
  [[nodiscard]] bool release(BisectionView state);

 private:
  /// Chooses the threshold. Returns false if no cell is urgent.
  bool plan(BisectionView state);

  DeviceMesh& mesh_;
  size_t max_cells_;
  Buffer<Urgency> urgencies_;
  /// The least urgency that is released.
  Urgency threshold_ = 1;
  size_t next_plan_at_ = 0;
};

}  // namespace tetrefine::BACKEND
