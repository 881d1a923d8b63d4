#include "engine/steps/refinement.hpp"

#include <cmath>

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/bisection.hpp"
#include "kernels/operations/refine/uniform.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

size_t cell_budget(const RefineOptions& options) { return options.max_cells.value_or(~size_t{0}); }

struct Shortfall {
  Buffer<Index> cells;
  bool reached_max_cells = false;
};

Shortfall bisect(DeviceMesh& mesh, Claims& claims, Step& step, Goal& goal, size_t max_cells) {
  Bisection bisection(mesh, claims, goal, max_cells);
  try {
    step.run(bisection);
  } catch (const TooLarge& error) {
    throw TooLarge(error.what() + (" (at " + std::to_string(mesh.cells.size())) +
                       " cells, short of the target)",
                   error.bytes_needed());
  }
  return {bisection.unmet_cells(), bisection.reached_max_cells()};
}

RefineResult conclude(Device& device, Step& step, Shortfall shortfall) {
  return {step.finish(), publish(device, std::move(shortfall.cells)), shortfall.reached_max_cells};
}

RefineResult refine_towards(DeviceMesh& mesh, Claims& claims, Goal& goal,
                            const RefineOptions& options) {
  Step step(mesh, claims, options.step);
  return conclude(mesh.device, step, bisect(mesh, claims, step, goal, cell_budget(options)));
}

/// Flags the ancestors of some cells.
void flag_ancestors(DeviceMesh& mesh, Span<const Index> cells, Span<Byte> flags) {
  const Span<const Index> parents = mesh.starting_cells();
  for_each(mesh.device, "ancestors", cells.size(),
           [=] DEVICE(Index i) { atomic_store(flags[parents[cells[i]]], 1); });
}

Buffer<Index> descendants_of(DeviceMesh& mesh, Span<const Byte> flags) {
  const Span<const Index> parents = mesh.starting_cells();
  return select(mesh.device, "ancestors", parents.size(),
                [=] DEVICE(Index cell) { return flags[parents[cell]] != 0; });
}

}  // namespace

RefineResult refine_uniformly(DeviceMesh& mesh, Claims& claims, int levels,
                              const RefineOptions& options) {
  if (levels < 0) throw InvalidInput("the number of levels is negative");
  const size_t budget = cell_budget(options);
  const double cells = static_cast<double>(mesh.cells.size()) * std::pow(8.0, std::min(levels, 99));
  const double reached = options.max_cells ? std::min(cells, static_cast<double>(budget)) : cells;
  // A fine mesh has about a sixth as many vertices as cells.
  mesh.check_fits(reached / 7, reached);

  Step step(mesh, claims, options.step);
  Shortfall shortfall{{mesh.device, 0}};
  Buffer<Byte> fell_short = zeros<Byte>(mesh.device, mesh.cells.size());
  bool any_fell_short = false;
  for (int level = 0; level < levels; ++level) {
    const size_t parents = mesh.cells.size();
    if (step.is_cancelled() || shortfall.reached_max_cells) {
      shortfall.cells = sequence(mesh.device, parents);
      break;
    }
    if (8 * parents <= budget && split_all_cells(mesh)) {
      step.record_round_of_all_cells(parents);
      shortfall.cells = {};
    } else {
      // Edge by edge, it can leave out those that cannot be split or do not fit.
      shortfall = bisect(mesh, claims, step, *every_edge_goal(mesh), budget);
      flag_ancestors(mesh, shortfall.cells.view(), fell_short.span());
      any_fell_short = any_fell_short || !shortfall.cells.empty();
    }
  }
  // An edge that was split only at a later level leaves its cells a level short.
  if (any_fell_short && shortfall.cells.empty())
    shortfall.cells = descendants_of(mesh, fell_short.view());
  return conclude(mesh.device, step, std::move(shortfall));
}

RefineResult refine_marked(DeviceMesh& mesh, Claims& claims, const MatrixView& marks,
                           const RefineOptions& options) {
  const std::unique_ptr<Goal> goal = marked_goal(
      mesh, borrow_marks(mesh.device, marks, mesh.cells.size(), "cells", "the marks").view());
  return refine_towards(mesh, claims, *goal, options);
}

RefineResult refine_to_size(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                            const RefineOptions& options) {
  const BorrowedTarget borrowed(mesh, target);
  Measure measure(mesh, borrowed.request());
  return refine_towards(mesh, claims, *size_goal(mesh, measure, cell_budget(options)), options);
}

}  // namespace tetrefine::BACKEND
