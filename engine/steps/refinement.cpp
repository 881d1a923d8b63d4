#include "engine/steps/refinement.hpp"

#include <cmath>

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/curving.hpp"
#include "kernels/constraints/freezing.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/operations/refine/divide_others.hpp"
#include "kernels/operations/refine/uniform.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/surface/misfit.hpp"

namespace tetrefine::BACKEND {
namespace {

size_t cell_budget(const RefineOptions& options) { return options.max_cells.value_or(~size_t{0}); }

struct Shortfall {
  Buffer<Index> cells;
  bool reached_max_cells = false;
  /// If so, no cells are listed.
  bool has_paused = false;
};

Shortfall bisect(DeviceMesh& mesh, Claims& claims, Step& step, Goal& goal, size_t max_cells,
                 bool may_pause = false) {
  Bisection bisection(mesh, claims, goal, max_cells);
  bisection.waits_for_stranded = may_pause;
  try {
    step.run(bisection);
  } catch (const TooLarge& error) {
    throw TooLarge(error.what() + (" (at " + std::to_string(mesh.cells.size())) +
                       " cells, short of the target)",
                   error.bytes_needed());
  }
  if (may_pause && bisection.has_stranded() && !step.is_cancelled()) return {.has_paused = true};
  return {bisection.unmet_cells(), bisection.reached_max_cells()};
}

RefineResult conclude(DeviceMesh& mesh, Step& step, Shortfall shortfall) {
  Buffer<Index> held(mesh.device, 0);
  if (!mesh.frozen.view().empty() && !shortfall.reached_max_cells && !step.is_cancelled())
    std::swap(held, shortfall.cells);
  return {step.finish(), publish(mesh.device, std::move(shortfall.cells)),
          shortfall.reached_max_cells, publish(mesh.device, std::move(held))};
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

/// The same as `land_fully`, but the cells that it lists come through the flips.
void land_and_keep_track(Step& step, DeviceMesh& mesh, size_t first_count, size_t max_cells,
                         Shortfall& shortfall) {
  if (!mesh.lining) return;
  Buffer<Byte> fell_short = zeros<Byte>(mesh.device, first_count);
  flag_ancestors(mesh, shortfall.cells.view(), fell_short.span());
  if (land_fully(step, mesh, {.max_cells = max_cells}))
    shortfall.cells = descendants_of(mesh, fell_short.view());
}

/// Bisects the cells at the facets and ridge edges that are too far from the surface. Returns
/// whether it has reached `max_cells`.
bool close_gaps(Step& step, DeviceMesh& mesh, Claims& claims, Measure& measure, size_t max_cells) {
  for (size_t before = 0; mesh.lining && mesh.cells.size() != before && !step.is_cancelled();) {
    const Buffer<Byte> marks = mark_cells_at_gaps(mesh);
    if (marks.empty()) break;
    before = mesh.cells.size();
    const bool is_full =
        bisect(mesh, claims, step, *marked_goal(mesh, marks.view()), max_cells).reached_max_cells;
    if (mesh.cells.size() != before) land_fully(step, mesh, {&measure, max_cells});
    if (is_full) return true;
  }
  return false;
}

}  // namespace

RefineResult refine_uniformly(DeviceMesh& mesh, Claims& claims, int levels,
                              const RefineOptions& options) {
  if (levels < 0) throw InvalidInput("the number of levels is negative");
  if (levels > 0) check_divisible(mesh);
  const size_t budget = cell_budget(options);
  const double cells = static_cast<double>(mesh.cells.size()) * std::pow(8.0, std::min(levels, 99));
  const double reached = options.max_cells ? std::min(cells, static_cast<double>(budget)) : cells;
  // A fine mesh has about a sixth as many vertices as cells.
  mesh.check_fits(reached / 7, reached);

  Step step(mesh, claims, options.step);
  Shortfall shortfall{{mesh.device, 0}};
  Buffer<Byte> fell_short = zeros<Byte>(mesh.device, mesh.cells.size());
  bool any_fell_short = false;
  const size_t first_count = mesh.cells.size();
  land(mesh);
  for (int level = 0; level < levels; ++level) {
    const size_t parents = mesh.cells.size();
    if (step.is_cancelled() || shortfall.reached_max_cells) {
      shortfall.cells = sequence(mesh.device, parents);
      break;
    }
    find_frozen(mesh, /*is_dividing=*/true);
    const bool has_split_all = 8 * cells_in_all_parts(mesh) <= budget && split_all_cells(mesh);
    find_frozen(mesh);
    if (has_split_all) {
      land(mesh);
      step.record_round_of_all_cells(parents);
      shortfall.cells = {};
    } else {
      // Edge by edge, it can leave out those that cannot be split or do not fit.
      shortfall = bisect(mesh, claims, step, *edge_goal(mesh), budget);
      flag_ancestors(mesh, shortfall.cells.view(), fell_short.span());
      any_fell_short = any_fell_short || !shortfall.cells.empty();
    }
    land_and_keep_track(step, mesh, first_count, budget, shortfall);
  }
  // An edge that was split only at a later level leaves its cells a level short.
  if (any_fell_short && shortfall.cells.empty())
    shortfall.cells = descendants_of(mesh, fell_short.view());
  return conclude(mesh, step, std::move(shortfall));
}

RefineResult refine_marked(DeviceMesh& mesh, Claims& claims, const MatrixView& marks,
                           const RefineOptions& options) {
  const std::unique_ptr<Goal> goal = marked_goal(
      mesh, borrow_marks(mesh.device, marks, mesh.cells.size(), "cells", "the marks").view());
  const size_t first_count = mesh.cells.size();
  Step step(mesh, claims, options.step);
  land(mesh);
  part_twins(step, mesh, claims, cell_budget(options));
  Shortfall shortfall = bisect(mesh, claims, step, *goal, cell_budget(options));
  land_and_keep_track(step, mesh, first_count, cell_budget(options), shortfall);
  return conclude(mesh, step, std::move(shortfall));
}

RefineResult refine_to_size(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                            const RefineOptions& options) {
  const BorrowedTarget borrowed(mesh, target);
  Measure measure(mesh, borrowed.request());
  const size_t budget = cell_budget(options);
  Step step(mesh, claims, options.step);
  land(mesh);
  part_twins(step, mesh, claims, budget);
  const bool leaves_gaps = close_gaps(step, mesh, claims, measure, budget);
  // Each pause costs a pass over the whole mesh.
  constexpr int most_pauses = 32;
  for (int pauses = 0;; ++pauses) {
    Shortfall shortfall =
        bisect(mesh, claims, step, *size_goal(mesh, measure, budget), budget, pauses < most_pauses);
    const bool may_have_gaps = leaves_gaps || (mesh.lining && !mesh.frozen.view().empty());
    if (may_have_gaps && !shortfall.has_paused && shortfall.cells.empty())
      shortfall = {flagged_positions(mesh.device, mark_cells_at_gaps(mesh).view()), leaves_gaps};
    if (!shortfall.has_paused) return conclude(mesh, step, std::move(shortfall));
    land_fully(step, mesh, {&measure, budget});
  }
}

}  // namespace tetrefine::BACKEND
