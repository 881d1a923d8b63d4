// The steps that replace cells.

#include <algorithm>

#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {
namespace {

/// The cells that took the place of `cells`, in a step that recorded weights.
std::vector<Index> heirs_of(const std::vector<Index>& cells, const Transfer& transfer,
                            std::size_t cells_before) {
  std::vector<double> is_among(cells_before);
  for (const Index cell : cells) is_among[cell] = 1;
  const std::vector<double> shares = transfer.cell_values(is_among).to_host<double>();
  // A neighbour that only grazes one of them is no heir.
  const double large_share = std::ranges::max(shares) / 2;
  std::vector<Index> heirs;
  for (Index cell = 0; cell < shares.size(); ++cell) {
    if (shares[cell] >= large_share) heirs.push_back(cell);
  }
  return heirs;
}

/// The size can be measured afresh. Other misses pass to the cells that took their place.
bool is_inherited(const Report::Shortfall& shortfall) { return shortfall.step != "size"; }

/// Runs a step under the job's pins, and brings the earlier steps' shortfalls up to date.
template <class Options, class Work>
auto run_remeshing(Workspace& workspace, const std::string& name, const Options& asked,
                   const Work& work) {
  std::vector<Report::Shortfall>& shortfalls = workspace.report.shortfalls;
  const std::size_t cells_before = workspace.mesh.cell_count();
  auto result = workspace.run_step(name, asked, [&](Options options) {
    options.pins = workspace.inputs.pins;
    options.step.record_cell_weights = std::ranges::any_of(shortfalls, is_inherited);
    return work(options);
  });
  for (Report::Shortfall& shortfall : shortfalls) {
    shortfall.cells = is_inherited(shortfall)
                          ? heirs_of(shortfall.cells, result.transfer, cells_before)
                          : workspace.mesh.unmet_cells(workspace.target()).to_host();
  }
  std::erase_if(shortfalls, [](const auto& shortfall) { return shortfall.cells.empty(); });
  return result;
}

}  // namespace

void coarsen(Workspace& workspace) {
  Mesh& mesh = workspace.mesh;
  const SizeTarget target = workspace.target();
  // `size_at_points` alone is no target if every point was skipped.
  if (!target.size && !target.max_volume && target.vertex_sizes.empty() && target.points.empty()) {
    return;
  }
  const std::size_t vertices = mesh.vertex_count();
  const StepResult result =
      run_remeshing(workspace, "coarsen", *workspace.job.coarsen,
                    [&](const CoarsenOptions& options) { return mesh.coarsen(target, options); });
  workspace.report.removed_vertices = vertices - mesh.vertex_count();

  if (!workspace.report.points) return;
  const std::vector<Index> old_to_new = result.transfer.vertex_map().to_host();
  for (PointReceipt& receipt : workspace.report.points->receipts) {
    if (receipt.vertex != no_index) receipt.vertex = old_to_new[receipt.vertex];
  }
}

void improve(Workspace& workspace) {
  Mesh& mesh = workspace.mesh;
  ImproveOptions asked = *workspace.job.improve;
  asked.size = workspace.target();
  const double least_before = mesh.statistics().whole.quality.min;
  const ImproveResult result =
      run_remeshing(workspace, "improve", asked,
                    [&](const ImproveOptions& options) { return mesh.improve(options); });
  workspace.report.improvement = {asked.quality, least_before, result.unmet_cells.size()};
}

}  // namespace tetrefine::job
