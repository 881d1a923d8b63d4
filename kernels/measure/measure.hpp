#pragma once

#include <optional>

#include "kernels/measure/size_function.hpp"
#include "tetrefine/refine.hpp"

namespace tetrefine::BACKEND {

/// A target whose arrays are in the back end's memory.
struct SizeRequest {
  const SizeTarget& target;
  Span<const Point> points;
  Span<const double> vertex_sizes;

  [[nodiscard]] bool limits_edges() const {
    return target.size || !points.empty() || !vertex_sizes.empty();
  }
};

/// What a `SizeTarget` asks for, throughout one step. Each operation begins with `restart` or
/// `size_vertices`, so it does not matter what others have done to the mesh.
class Measure {
 public:
  /// The step must not have changed the mesh yet, and the request must outlive this.
  /// @throws InvalidExpression
  Measure(DeviceMesh& mesh, const SizeRequest& request);

  [[nodiscard]] bool depends_on_cell() const { return formula_ && formula_->uses_region(); }
  /// Whether the size can be much lower inside a cell than at all its corners.
  [[nodiscard]] bool can_dip() const {
    return (formula_ && formula_->can_dip()) ||
           (!request_.points.empty() && request_.target.grade > gentle_slope);
  }

  /// Forgets what it has worked out for the vertices, which may have moved or been renumbered.
  void restart();
  /// Restarts, and gives each vertex one size: the least that any of its cells gives it, or allows
  /// for what lies inside. The mesh must have no gaps.
  /// @throws InvalidInput for a bad size.
  void size_vertices();
  /// For a move to bring up to date.
  [[nodiscard]] Span<double> vertex_sizes() { return vertex_sizes_.span(); }

  [[nodiscard]] MeasureView view() const;
  /// Catches up with new vertices. The result holds until the mesh next changes.
  [[nodiscard]] SizeFunction function();

 private:
  DeviceMesh& mesh_;
  const SizeRequest& request_;
  std::optional<Formula> formula_;
  StepColumn<double> given_;
  BoxTree tree_;
  /// See `SizeFunction::stored`.
  Buffer<double> stored_;
  Buffer<double> vertex_sizes_;
};

/// Throws `InvalidInput` about the size at a corner, given as `4 * cell + corner`.
[[noreturn]] void refuse_size(Device& device, const SizeFunction& function, Index corner);

}  // namespace tetrefine::BACKEND
