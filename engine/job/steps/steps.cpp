#include "engine/job/steps/steps.hpp"

#include "engine/job/common/errors.hpp"
#include "engine/job/common/rules.hpp"
#include "engine/job/common/words.hpp"

namespace tetrefine::job {

std::vector<Step> steps_of(const Job& job) {
  std::vector<Step> steps;
  if (job.curve) steps.push_back(curve);
  if (job.order == 1) steps.push_back(set_order);
  if (!job.cut.empty()) steps.push_back(cut);
  if (job.insert) steps.push_back(insert_points);
  if (has_marks(job)) steps.push_back(refine_marked);
  if (job.uniform != 0) steps.push_back(refine_uniformly);
  // Faces that bend meet the tolerance with far fewer cells. But bisecting them strands more nodes,
  // which only a given tolerance is worth, and coarsening them strands more still.
  const bool raises_early =
      job.adapt ? job.curve || !job.cut.empty() : job.curve && job.curve->tolerance && !job.coarsen;
  if (job.order == 2 && raises_early) steps.push_back(set_order);
  if (bisects_to_size(job)) steps.push_back(refine_to_size);
  if (job.adapt) {
    steps.push_back(adapt);
  } else {
    if (job.coarsen) steps.push_back(coarsen);
    if (job.improve) steps.push_back(improve);
  }
  if (job.order == 2 && !raises_early) steps.push_back(set_order);
  if (job.renumber) steps.push_back(renumber);
  return steps;
}

void run_steps(Workspace workspace) {
  // First, so that a mistake in it costs no work.
  if (const auto& pin = workspace.job.pins.where) {
    blaming_option("pins.where", [&] { workspace.mesh.check_expression(*pin); });
  }
  const SurfaceWatch surfaces(workspace);
  const bool may_change_walls = remeshes(workspace.job);
  const std::vector<WallCells> walls =
      may_change_walls ? workspace.mesh.wall_cells() : std::vector<WallCells>();
  for (const Step step : steps_of(workspace.job)) workspace.team.run(step, workspace);
  if (may_change_walls) report_walls(workspace, walls);
  surfaces.report(workspace);
}

StepOptions announce_step(const Job& job, const std::string& name) {
  job.on_progress(name + ": starting");
  StepOptions options = job.step;
  options.on_round = [&job, name](const Progress& progress) {
    job.on_progress(fmt::format("{}: round {}, {}, {} waiting", name, progress.rounds,
                                counted(progress.cells, "cell"),
                                fmt::group_digits(progress.waiting)));
    if (job.step.on_round && !job.step.on_round(progress)) throw Error("the job was cancelled");
    return true;
  };
  return options;
}

StepOptions Workspace::begin_step(const std::string& name) {
  StepOptions options = announce_step(job, name);
  if (series == nullptr) return options;
  options.on_round = [this, tell = options.on_round](const Progress& progress) {
    series->add(mesh);
    return tell(progress);
  };
  return options;
}

SizeTarget Workspace::target() const {
  SizeTarget whole = job.target;
  whole.points = inserted;
  return whole;
}

}  // namespace tetrefine::job
