// The steps that set the surfaces and the order, and what is told of the surfaces afterwards.

#include <algorithm>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/words.hpp"
#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {

void curve(Workspace& workspace) {
  CurveOptions options = *workspace.job.curve;
  options.step = announce_step(workspace.job, "curve");
  const auto run = [&] { return workspace.mesh.curve(options); };
  options.surfaces.empty() ? run() : blaming_option("surfaces", run);
}

void cut(Workspace& workspace) {
  for (const std::string& expression : workspace.job.cut) {
    const StepResult result =
        workspace.run_step("cut", CutOptions(), [&](const CutOptions& options) {
          return blaming_option("cut", [&] { return workspace.mesh.cut(expression, options); });
        });
    renumber_receipts(workspace.report, result.transfer);
  }
  workspace.report.input.groups = MeshStream(workspace.mesh).rest.groups;
}

void set_order(Workspace& workspace) {
  const Job& job = workspace.job;
  const StepResult result =
      workspace.mesh.set_order(*job.order, {job.refinement.max_cells, announce_step(job, "order")});
  renumber_receipts(workspace.report, result.transfer);
}

void report_walls(const Workspace& workspace, const std::vector<WallCells>& before) {
  // A regular cell has 0.87.
  const auto is_layer = [](const WallCells& wall) { return wall.height < 0.3 * wall.width; };
  if (std::ranges::none_of(before, is_layer)) return;
  for (const WallCells& now : workspace.mesh.wall_cells()) {
    const auto old = std::ranges::find(before, now.region, &WallCells::region);
    if (old != before.end() && is_layer(*old) && now.height > 1.25 * old->height)
      workspace.report.changed_walls.push_back({now.region, old->height, now.height});
  }
}

SurfaceWatch::SurfaceWatch(const Workspace& workspace) {
  const Job& job = workspace.job;
  const Mesh& mesh = workspace.mesh;
  if (steps_of(job).empty()) return;
  if (!job.curve && job.cut.empty() && mesh.order() == 1) {
    gentle_bends_ = mesh.surface_fit().gentle_bends;
    return;
  }
  volumes_ = mesh.region_volumes();
}

void SurfaceWatch::report(const Workspace& workspace) const {
  // A few are a chamfer's, or a roof's.
  constexpr std::size_t many_bends = 8;
  const bool was_flat = volumes_.empty();
  if (was_flat && gentle_bends_ < many_bends) return;
  const SurfaceFit fit = workspace.mesh.surface_fit();
  Report& report = workspace.report;
  report.refined_facets = was_flat && fit.gentle_bends > gentle_bends_;
  if (!fit.is_curved) return;
  const std::vector<Index> stranded = fit.stranded_vertices.to_host();
  report.surface = {fit.patches,
                    fit.ridges,
                    fit.tolerance,
                    fit.largest_gap,
                    workspace.team.sum(stranded.size()),
                    {},
                    volumes_,
                    workspace.mesh.region_volumes()};
  if (report.surface->stranded_vertices == 0) return;
  const std::vector<Point> vertices = workspace.mesh.to_host().vertices;
  std::vector<Point>& places = report.surface->stranded_places;
  for (std::size_t i = 0; i < std::min(stranded.size(), most_named); ++i)
    places.push_back(vertices[stranded[i]]);
  places = workspace.team.gather(places);
  places.resize(std::min(places.size(), most_named));
}

}  // namespace tetrefine::job
