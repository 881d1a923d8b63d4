// The steps that split cells. `max_cells` limits them, and they may miss their targets.

#include <algorithm>
#include <functional>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/words.hpp"
#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {
namespace {

void run_refinement(Workspace& workspace, const std::string& name,
                    const std::function<RefineResult(const RefineOptions&)>& refine) {
  const RefineOptions& options = workspace.job.refinement;
  std::vector<Report::Shortfall>& shortfalls = workspace.report.shortfalls;
  warn_if_over_max_cells(workspace);
  try {
    const RefineResult result = workspace.run_step(name, options, refine);
    for (auto& earlier : shortfalls) earlier.cells = children_of(earlier.cells, result.transfer);
    workspace.report.held_cells = workspace.team.sum(result.held_cells.size());
    if (workspace.team.sum(result.unmet_cells.size()) == 0) return;
    shortfalls.push_back({name, result.reached_max_cells, result.unmet_cells.to_host()});
  } catch (TooLarge& error) {
    const std::string advice = options.max_cells ? "or use a lower " : "or use ";
    rethrow_as(error, {error.message() + "\nAsk for less, " + advice, "max_cells",
                       " to stop at a mesh that fits."});
  }
}

/// The cells that any of the options marks.
std::vector<std::uint8_t> unite_marks(const Mesh& mesh, const Job& job) {
  std::vector<std::uint8_t> united(mesh.cell_count());
  const auto add = [&](const char* asked_by, const auto& find_marks) {
    const std::vector<std::uint8_t> marks = blaming_option(asked_by, find_marks).to_host();
    std::ranges::transform(marks, united, united.begin(), std::logical_or());
  };
  for (const std::string& condition : job.mark) {
    add("mark", [&] { return mesh.mark_where(condition); });
  }
  for (const Share& share : job.mark_top) {
    add("mark_top", [&] { return mesh.mark_top(share.value, share.fraction); });
  }
  for (const Share& share : job.mark_bulk) {
    add("mark_bulk", [&] { return mesh.mark_bulk(share.value, share.fraction); });
  }
  return united;
}

}  // namespace

std::vector<Index> children_of(const std::vector<Index>& cells, const Transfer& transfer) {
  const std::vector<Index> parents = transfer.cell_parents().to_host();
  // No cell has gone, so the parents' positions fit.
  std::vector<bool> is_among(parents.size());
  for (const Index cell : cells) is_among[cell] = true;
  std::vector<Index> children;
  for (Index cell = 0; cell < parents.size(); ++cell) {
    if (is_among[parents[cell]]) children.push_back(cell);
  }
  return children;
}

void warn_if_over_max_cells(const Workspace& workspace) {
  const std::size_t cells = workspace.whole_cell_count();
  if (cells <= workspace.job.refinement.max_cells.value_or(cells)) return;
  workspace.job.on_warning(
      {fmt::format("with {} before refining, the mesh is already over ", counted(cells, "cell")),
       "max_cells", ""});
}

void refine_marked(Workspace& workspace) {
  run_refinement(workspace, "mark", [&](const RefineOptions& options) {
    const std::vector<std::uint8_t> marks = unite_marks(workspace.mesh, workspace.job);
    workspace.report.marked_cells = workspace.team.sum(std::ranges::count(marks, 1));
    return workspace.mesh.refine_marked(marks, options);
  });
}

void refine_uniformly(Workspace& workspace) {
  run_refinement(workspace, "uniform", [&](const RefineOptions& options) {
    return workspace.mesh.refine_uniformly(workspace.job.uniform, options);
  });
}

/// All parts of the target make one step, since bisecting for one of them can make an edge that is
/// too long for another.
void refine_to_size(Workspace& workspace) {
  const SizeTarget target = workspace.target();
  if (target.size_at_points != 0 && target.points.empty()) {
    workspace.job.on_warning({"no point was inserted, so ", "size_at_points", " has no effect"});
  }
  run_refinement(workspace, "size", [&](const RefineOptions& options) {
    const auto refine = [&] { return workspace.mesh.refine_to_size(target, options); };
    return target.size ? blaming_option("size", refine) : refine();
  });
}

}  // namespace tetrefine::job
