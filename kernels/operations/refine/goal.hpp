#pragma once

// What a bisection is to achieve.

#include <memory>

#include "kernels/measure/measure.hpp"

namespace tetrefine::BACKEND {

/// What a bisection knows of each cell.
struct BisectionView {
  /// Values of `edges` beside the edges 0 to 5. An unknown edge is the longest.
  static constexpr Byte unknown_edge = 6;
  static constexpr Byte stuck = 7;
  /// Values of `needs`.
  static constexpr Byte idle = 0;
  static constexpr Byte wanted = 1;
  static constexpr Byte active = 2;

  /// The edge at which the cell is to be split, if it is.
  Span<Byte> edges;
  Span<Byte> needs;

  DEVICE void set(Index cell, int edge, bool is_due) const {
    edges[cell] = static_cast<Byte>(edge);
    needs[cell] = is_due ? wanted : idle;
  }
};

class Budget;

class Goal {
 public:
  virtual ~Goal() = default;

  /// Sets the state of each of the cells: its edge, and whether it misses the goal.
  virtual void assess(const CellSet& cells, BisectionView state) = 0;

  /// Hears which cells a round has made, and returns those that need assessing again.
  [[nodiscard]] virtual CellSet affected_by(const CellSet& children) { return children; }

  /// What tells which edge is the longest.
  [[nodiscard]] virtual MeasureView measure(const MeshView& mesh) const {
    return {mesh.points, mesh.cells};
  }

  /// Null unless the goal has a budget, and ranks the cells that it assesses.
  [[nodiscard]] virtual Budget* budget() { return nullptr; }
};

/// Each marked cell is bisected at least once.
[[nodiscard]] std::unique_ptr<Goal> marked_goal(DeviceMesh& mesh, Span<const Byte> marks);

/// Each edge that the mesh has now is split if it can be, the longest first. If some are
/// given, only those are.
[[nodiscard]] std::unique_ptr<Goal> edge_goal(DeviceMesh& mesh, SimplexTable only = {});

/// No edge or cell is larger than the measure allows. Assessing throws `InvalidInput` at a bad
/// size. Unless `max_cells` fits in memory, it also does so for a size that tends to 0, and throws
/// `TooLarge` if the job does not fit.
[[nodiscard]] std::unique_ptr<Goal> size_goal(DeviceMesh& mesh, Measure& measure, size_t max_cells);

}  // namespace tetrefine::BACKEND
