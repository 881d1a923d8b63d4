// The steps that replace cells.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/words.hpp"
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
  const double large_share = shares.empty() ? 0 : std::ranges::max(shares) / 2;
  std::vector<Index> heirs;
  for (Index cell = 0; cell < shares.size(); ++cell) {
    if (shares[cell] > 0 && shares[cell] >= large_share) heirs.push_back(cell);
  }
  return heirs;
}

/// Runs a step under the job's pins, and brings the earlier steps' shortfalls up to date.
template <class Options, class Work>
auto run_remeshing(Workspace& workspace, const std::string& name, const Options& asked,
                   const Work& work) {
  std::vector<Report::Shortfall>& shortfalls = workspace.report.shortfalls;
  const std::size_t cells_before = workspace.mesh.cell_count();
  // A size can be measured afresh. Other misses, as of a tolerance, pass to the cells' heirs.
  const auto is_inherited = [&](const Report::Shortfall& shortfall) {
    return shortfall.step != "size" || workspace.job.curve || !workspace.job.cut.empty();
  };
  auto result = workspace.run_step(name, asked, [&](Options options) {
    options.pins = workspace.inputs.pins;
    options.step.record_cell_weights = std::ranges::any_of(shortfalls, is_inherited);
    return work(options);
  });
  renumber_receipts(workspace.report, result.transfer);
  for (Report::Shortfall& shortfall : shortfalls) {
    shortfall.cells = is_inherited(shortfall)
                          ? heirs_of(shortfall.cells, result.transfer, cells_before)
                          : workspace.mesh.unmet_cells(workspace.target()).to_host();
  }
  std::erase_if(shortfalls, [&](const auto& shortfall) {
    return workspace.team.sum(shortfall.cells.size()) == 0;
  });
  return result;
}

/// Empty if no field is named.
Matrix metric_of_errors(const Mesh& mesh, const Adaptation& asked) {
  if (asked.error_of.empty()) return {};
  std::vector<MatrixView> fields;
  for (const std::string& name : asked.error_of) {
    fields.push_back(
        blaming_option("error_of", [&] { return mesh.field(Domain::vertices, name); }));
  }
  return mesh.joint_error_metric(fields, {asked.vertices, asked.isotropic, asked.bounds});
}

void warn_if_over_vertices(const Workspace& workspace) {
  const std::size_t vertices = workspace.team.vertex_count(workspace.mesh);
  if (static_cast<double>(vertices) < 1.5 * workspace.job.adapt->vertices.value_or(HUGE_VAL))
    return;
  workspace.job.on_warning({"the mesh has " + counted(vertices, "vertex") + ", far over ",
                            "vertices", ": its surfaces, pins or other sizes need more"});
}

/// A stretched target is missed everywhere, and a largest volume where cells cannot be split.
void note_shortfall(Workspace& workspace, bool reached_max_cells) {
  std::vector<Index> cells(reached_max_cells ? workspace.mesh.cell_count() : 0);
  std::iota(cells.begin(), cells.end(), 0);
  if (const auto volume = workspace.job.target.max_volume; volume && !reached_max_cells) {
    cells = workspace.mesh.unmet_cells({.max_volume = volume}).to_host();
  }
  if (!reached_max_cells && workspace.report.input.has_frozen_parts)
    workspace.report.held_cells = workspace.team.sum(std::exchange(cells, {}).size());
  if (workspace.team.sum(cells.size()) > 0)
    workspace.report.shortfalls.push_back({"adapt", reached_max_cells, std::move(cells)});
}

}  // namespace

void adapt(Workspace& workspace) {
  const Job& job = workspace.job;
  Mesh& mesh = workspace.mesh;
  if (job.coarsen) job.on_warning({"", "coarsen", " has no effect, since adapting coarsens"});
  if (job.improve) job.on_warning({"", "improve", " has no effect, since adapting improves"});
  if (job.target.size) blaming_option("size", [&] { mesh.check_expression(*job.target.size); });

  const AdaptOptions asked{job.refinement.max_cells, job.diagnostics};
  const AdaptResult result = run_remeshing(workspace, "adapt", asked, [&](const auto& options) {
    const Matrix metrics = metric_of_errors(mesh, *job.adapt);
    return mesh.adapt({workspace.target(), job.adapt->metric, metrics, job.adapt->bounds}, options);
  });
  workspace.report.adaptation = {result.fit, result.sweeps};
  note_shortfall(workspace, result.reached_max_cells);
  warn_if_over_vertices(workspace);
  if (!job.diagnostics) return;
  workspace.diagnostics = {{{.name = "metric", .width = 6, .values = result.metrics.to_host()}},
                           {{.name = "metric_quality", .values = result.qualities.to_host()}}};
}

void coarsen(Workspace& workspace) {
  Mesh& mesh = workspace.mesh;
  const SizeTarget target = workspace.target();
  // `size_at_points` alone is no target if every point was skipped.
  if (!target.size && !target.max_volume && target.vertex_sizes.empty() && target.points.empty()) {
    return;
  }
  const std::size_t before = workspace.team.vertex_count(mesh);
  const StepResult result =
      run_remeshing(workspace, "coarsen", *workspace.job.coarsen,
                    [&](const CoarsenOptions& options) { return mesh.coarsen(target, options); });
  // Only a second-order mesh also gains some.
  workspace.report.removed_vertices =
      mesh.order() == 1 ? before - workspace.team.vertex_count(mesh)
                        : std::ranges::count(result.transfer.vertex_map().to_host(), no_index);
}

void improve(Workspace& workspace) {
  Mesh& mesh = workspace.mesh;
  ImproveOptions asked = *workspace.job.improve;
  asked.size = workspace.target();
  const double least_before = mesh.statistics().whole.quality.min;
  const ImproveResult result =
      run_remeshing(workspace, "improve", asked,
                    [&](const ImproveOptions& options) { return mesh.improve(options); });
  workspace.report.improvement = {asked.quality, least_before,
                                  workspace.team.sum(result.unmet_cells.size())};
}

}  // namespace tetrefine::job
