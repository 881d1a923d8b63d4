#include "engine/steps/curving.hpp"

#include "engine/arrays/storage.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/remeshing_operations.hpp"
#include "kernels/device/words.hpp"
#include "kernels/operations/curve/ears.hpp"
#include "kernels/operations/curve/order.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/surface/misfit.hpp"
#include "kernels/surface/recovery.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Raises `Journal::is_bending`.
struct Bending {
  bool& flag;

  explicit Bending(Journal& journal) : flag(journal.is_bending) { flag = true; }
  Bending(const Bending&) = delete;
  Bending& operator=(const Bending&) = delete;
  ~Bending() { flag = false; }
};

/// Returns whether it has changed anything. It takes few rounds, so that it stays near them.
bool make_way_for(Span<const Index> vertices, Step& step, DeviceMesh& mesh,
                  Constraints& constraints, Measure& measure, size_t max_cells) {
  constexpr double aim = 0.5;
  const Effort effort{.max_rounds = 4, .max_cells = max_cells};
  Worklist work(mesh, constraints);
  work.wake_only(vertices);
  Flipping flipping(work, measure, aim, effort);
  Smoothing smoothing(work, measure, aim, effort);
  const size_t rounds = step.run(flipping);
  return rounds + step.run(smoothing) > 0;
}

void split_ears(Step& step, DeviceMesh& mesh, Claims& claims, size_t max_cells) {
  Buffer<Simplex> edges = list_edges_across_ears(mesh);
  if (edges.empty()) return;
  const std::unique_ptr<Goal> goal = edge_goal(mesh, {mesh.device, std::move(edges)});
  Bisection bisection(mesh, claims, *goal, max_cells);
  step.run(bisection);
}

void check(const CurveOptions& options) {
  if (const auto angle = options.feature_angle; angle && !(*angle >= 0 && *angle <= 90))
    throw InvalidInput(
        {"", "feature_angle", " is " + in_words(*angle) + ", but must be from 0 to 90 degrees"});
  if (const auto gap = options.tolerance; gap && !(*gap > 0 && *gap < infinity))
    throw InvalidInput(
        {"", "tolerance", " is " + in_words(*gap) + ", but must be positive and finite"});
  if (options.project && !options.curved)
    throw InvalidInput({"a function to project with needs ", "curved", ""});
  for (const auto& [group, expression] : options.surfaces) {
    if (expression.empty()) throw InvalidInput("the surface '" + group + "' has no expression");
  }
}

}  // namespace

bool land_fully(Step& step, DeviceMesh& mesh, const FullLanding& task) {
  if (!mesh.lining) return false;
  compact_elements(mesh);
  land(mesh, {.cells = CellSet::all(mesh.cells.size()), .aims = task.aims});
  Buffer<Index> stranded = list_stranded(mesh);
  if (stranded.empty()) return false;
  const Bending bending(mesh.journal.value());
  const SizeTarget no_target;
  const SizeRequest no_request{no_target};
  std::optional<Measure> plain;
  Measure& measure = task.measure != nullptr ? *task.measure : plain.emplace(mesh, no_request);
  const Pins pins;
  std::optional<Constraints> constraints;
  bool has_changed = false;
  // A pass that frees none may still have brought some nearer.
  for (int failures = 0; failures < 2 && !stranded.empty() && !step.is_cancelled();) {
    if (mesh.edge_nodes.empty()) {
      if (!constraints) constraints.emplace(mesh, pins, Span<const Byte>()).flag_vertices();
      has_changed |=
          make_way_for(stranded.view(), step, mesh, *constraints, measure, task.max_cells);
      compact_elements(mesh);
    }
    land(mesh, {CellSet::all(mesh.cells.size()), true, task.aims});
    const size_t before = stranded.size();
    stranded = list_stranded(mesh);
    if (10 * stranded.size() > 9 * before) ++failures;
  }
  return has_changed;
}

StepResult curve(DeviceMesh& mesh, Claims& claims, const CurveOptions& options) {
  check(options);
  SurfaceRequest request{options, request_of(mesh).cuts};
  request.asks_for_any() ? recover_surface(mesh, std::move(request)) : forget_surface(mesh);
  Step step(mesh, claims, options.step);
  land_fully(step, mesh);
  return step.finish();
}

StepResult set_order(DeviceMesh& mesh, Claims& claims, int order, const RefineOptions& options) {
  if (order != 1 && order != 2)
    throw InvalidInput({"", "order", " is " + std::to_string(order) + ", but must be 1 or 2"});
  Step step(mesh, claims, options.step);
  if (order == 1 && !mesh.edge_nodes.empty()) {
    lower_order(mesh);
    if (!request_of(mesh).asks_for_any()) forget_surface(mesh);
  }
  if (order == 2 && mesh.edge_nodes.empty()) {
    if (mesh.lining) split_ears(step, mesh, claims, options.max_cells.value_or(~size_t{0}));
    raise_order(mesh);
  }
  if (order == 2) land_fully(step, mesh);
  return step.finish();
}

SurfaceFit surface_fit(DeviceMesh& mesh) {
  Device& device = mesh.device;
  if (!mesh.lining) return {.gentle_bends = count_gentle_bends(mesh)};
  const Surface& surface = *mesh.lining->surface;
  const ReferenceView reference = surface.reference().view();
  const Buffer<double> measured = measure_gaps(mesh);
  const Span<const double> gaps = measured.view();
  return {
      true,
      select(device, "patches", reference.facets.size(),
             [=] DEVICE(Index i) { return reference.facets[i].patch == i; })
          .size(),
      select(device, "patches", reference.arcs.size(),
             [=] DEVICE(Index i) { return reference.arcs[i].ridge == (ridge_bit | i); })
          .size(),
      surface.tolerance(),
      reduce<Tally>(device, "gaps", gaps.size(), [=] DEVICE(Index i) { return Tally::of(gaps[i]); })
          .max,
      publish(device, list_stranded(mesh))};
}

}  // namespace tetrefine::BACKEND
