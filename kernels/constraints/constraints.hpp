#pragma once

#include <optional>

#include "kernels/constraints/constraints_view.hpp"
#include "kernels/measure/formula.hpp"
#include "tetrefine/remesh.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] Flatness flatness_of(DeviceMesh& mesh);

/// Counts moves, so that `ConstraintsView::may_move` can end them.
struct MoveCounter {
  Span<Index> flags;

  DEVICE void count(Index vertex) const { flags[vertex] += vertex_flag::one_move; }
};

/// Gives a mesh the labels that `ConstraintsView` reads, for one step. They follow every change.
class Constraints {
 public:
  /// `marks` are `pins.vertices` in the back end's memory, and only they need not outlive this. The
  /// step must not have changed the mesh yet.
  /// @throws InvalidInput for an unknown region, and InvalidExpression.
  Constraints(DeviceMesh& mesh, const Pins& pins, Span<const Byte> marks);

  /// Finds what holds the vertices, of which some may be new. An operation that moves or removes
  /// anything begins with this. The mesh must have no gaps.
  void flag_vertices();

  /// The same, but a condition or a load holds none that it did not hold before.
  void flag_new_vertices();

  /// Then finds the surface triangles on which two ridges meet at so small an angle that no size
  /// gives good cells there.
  void flag_wedges();

  [[nodiscard]] ConstraintsView view();
  [[nodiscard]] MoveCounter move_counter() { return {flags_.column.span()}; }

 private:
  DeviceMesh& mesh_;
  const Pins& pins_;
  Flatness flatness_;
  Buffer<Byte> pinned_tags_;
  std::optional<Formula> where_;
  StepColumn<Index> flags_;
  StepColumn<Index> triangle_patches_;
  StepColumn<Index> line_patches_;
};

/// For each vertex, 0 unless the condition pins it.
[[nodiscard]] Buffer<Index> pinned_where(DeviceMesh& mesh, const std::string& condition);

}  // namespace tetrefine::BACKEND
