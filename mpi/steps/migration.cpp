// The steps that only move cells.

#include <cmath>

#include "mpi/parts/arrays.hpp"
#include "mpi/steps/passes.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {

StepResult move_cells(Distribution& mesh, const MatrixView& destinations) {
  const auto ranks = on_host<std::int32_t>(
      mesh.context,
      detail::as_column(destinations, mesh.cell_count(), "cells", "the destinations"));
  for (const std::int32_t rank : ranks) {
    if (rank >= 0 && rank < mesh.ranks->size()) continue;
    throw InvalidInput("a cell is to go to rank " + std::to_string(rank) + ", but there are " +
                       std::to_string(mesh.ranks->size()) + ", which count from 0");
  }
  Passes passes(mesh);
  passes.move(mesh.download(), ranks);
  return passes.finish();
}

StepResult balance_cells(Distribution& mesh, const MatrixView& weights) {
  std::vector<double> given;
  if (mesh.ranks->any(!weights.empty())) {
    given = on_host<double>(mesh.context,
                            detail::as_column(weights, mesh.cell_count(), "cells", "the weights"));
  }
  if (!std::ranges::all_of(given, [](double each) { return each >= 0 && std::isfinite(each); }))
    throw InvalidInput("the weights must be finite and not negative");
  Passes passes(mesh);
  passes.rebalance(given, mesh.ranks->size());
  return passes.finish();
}

}  // namespace tetrefine::mpi
