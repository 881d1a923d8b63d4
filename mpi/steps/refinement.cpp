// The steps that leave every child on its parent's rank.

#include <cmath>

#include "mpi/parts/arrays.hpp"
#include "mpi/steps/passes.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {

RefineResult refine_in_step(Distribution& mesh, const RefineOptions& options,
                            const std::function<RefineResult(const RefineOptions&)>& refine) {
  if (mesh.is_curved) {
    throw InvalidInput(
        {"across ranks, a curved mesh can be remeshed but not bisected; use ", "adapt", ""});
  }
  Ranks& ranks = *mesh.ranks;
  Chain chain{mesh.ids.size(), mesh.cell_count()};
  RefineOptions in_step = options;
  in_step.step.on_round = [&](Progress progress) {
    progress.cells = mesh.peers->cells = ranks.sum(progress.cells);
    return !ranks.any(options.step.on_round && !options.step.on_round(progress));
  };
  RefineResult result = refine(in_step);
  mesh.name_new_vertices(std::nullopt);
  add_rounds(ranks, std::exchange(result.rounds, {}), result.rounds);
  chain.links = {std::optional(std::move(result.transfer)), mesh.sharing()};
  result.transfer = transfer_of(mesh.ranks, mesh.context, std::move(chain));
  // A rank does not know that it is another's frozen part which holds its cells.
  const bool is_held = ranks.any(result.held_cells.size() > 0) || !mesh.frozen_groups.empty();
  if (is_held && !result.reached_max_cells && !result.cancelled && result.unmet_cells.size() > 0)
    std::swap(result.held_cells, result.unmet_cells);
  return result;
}

SizeTarget as_on_other_ranks(Distribution& mesh, SizeTarget target) {
  if (!mesh.ranks->any(!target.vertex_sizes.empty())) return target;
  if (mesh.ids.empty()) {
    target.size = target.size.value_or("1");
  } else {
    target.vertex_sizes =
        detail::with_rows(target.vertex_sizes, mesh.ids.size(), "vertices", "the sizes");
  }
  return target;
}

std::vector<double> forecast_children(Distribution& mesh, const SizeTarget& target) {
  // The cells that bisection and adaptation make of a cube whose side is the size.
  constexpr double bisected = 48;
  constexpr double adapted = 8.5;
  std::vector<double> counts =
      mesh.part->assess({as_on_other_ranks(mesh, target)}).cell_counts.to_host();
  for (double& count : counts) count = std::max(1.0, bisected / adapted * count);
  if (!target.size) return counts;
  // The size may dip between the vertices.
  const std::vector<double> sizes = mesh.part->at_centroids(*target.size);
  const std::vector<double> volumes = mesh.part->cell_volumes().to_host();
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    const double size = sizes[cell];
    const double count = bisected * volumes[cell] / (size * size * size);
    if (std::isfinite(count)) counts[cell] = std::max(counts[cell], count);
  }
  return counts;
}

}  // namespace tetrefine::mpi
