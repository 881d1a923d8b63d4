#pragma once

// See the functions of these names in `Mesh`. All ranks call them together.

#include "mpi/parts/distribution.hpp"

namespace tetrefine::mpi {

/// The parts run `refine` in step.
[[nodiscard]] RefineResult refine_in_step(
    Distribution& mesh, const RefineOptions& options,
    const std::function<RefineResult(const RefineOptions&)>& refine);

[[nodiscard]] InsertResult insert(Distribution& mesh, const MatrixView& points,
                                  const InsertOptions& options);

[[nodiscard]] StepResult coarsen(Distribution& mesh, const SizeTarget& target,
                                 const CoarsenOptions& options);
[[nodiscard]] ImproveResult improve(Distribution& mesh, const ImproveOptions& options);
[[nodiscard]] AdaptResult adapt(Distribution& mesh, const AdaptTarget& target,
                                const AdaptOptions& options);
[[nodiscard]] StepResult curve(Distribution& mesh, const CurveOptions& options);

/// `migrate` and `rebalance`.
[[nodiscard]] StepResult move_cells(Distribution& mesh, const MatrixView& destinations);
[[nodiscard]] StepResult balance_cells(Distribution& mesh, const MatrixView& weights);

/// `mark_bulk` if the values `are_summed`, or else `mark_top`.
[[nodiscard]] Array<std::uint8_t> mark_largest(Distribution& mesh,
                                               const detail::ExpressionOrValues& values,
                                               double fraction, bool are_summed);

/// For each cell, about how many `refine_to_size` makes of it.
[[nodiscard]] std::vector<double> forecast_children(Distribution& mesh, const SizeTarget& target);

/// Gives a rank with no vertices a size, since its own for them would not count as one.
[[nodiscard]] SizeTarget as_on_other_ranks(Distribution& mesh, SizeTarget target);

}  // namespace tetrefine::mpi
