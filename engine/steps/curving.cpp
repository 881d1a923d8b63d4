#include "engine/steps/curving.hpp"

#include "engine/arrays/storage.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/remeshing_operations.hpp"
#include "kernels/constraints/freezing.hpp"
#include "kernels/device/words.hpp"
#include "kernels/operations/curve/ears.hpp"
#include "kernels/operations/curve/order.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/surface/misfit.hpp"
#include "kernels/surface/recovery.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Moves and flips round a few vertices. Meanwhile `Journal::is_bending` is raised.
class Loosener {
 public:
  Loosener(Step& step, DeviceMesh& mesh, const FullLanding& task, Span<const Byte> is_pinned = {})
      : step_(step),
        mesh_(mesh),
        effort_{.max_rounds = 4, .max_cells = task.max_cells},
        measure_(task.measure != nullptr ? *task.measure : plain_.emplace(mesh, no_request_)),
        constraints_(mesh, no_pins_, is_pinned),
        is_bending_(mesh.journal.value().is_bending) {
    constraints_.flag_vertices();
    is_bending_ = true;
  }
  Loosener(const Loosener&) = delete;
  Loosener& operator=(const Loosener&) = delete;
  ~Loosener() { is_bending_ = false; }

  /// Returns whether it has changed anything. It takes few rounds, so that it stays near them.
  bool run(Span<const Index> vertices, bool may_flip) {
    constexpr double aim = 0.5;
    Worklist work(mesh_, constraints_);
    work.wake_only(vertices);
    Flipping flipping(work, measure_, aim, effort_);
    Smoothing smoothing(work, measure_, aim, effort_);
    const size_t rounds = may_flip ? step_.run(flipping) : 0;
    const bool has_changed = rounds + step_.run(smoothing) > 0;
    compact_elements(mesh_);
    return has_changed;
  }

 private:
  Step& step_;
  DeviceMesh& mesh_;
  Effort effort_;
  const SizeTarget no_target_{};
  const SizeRequest no_request_{no_target_};
  std::optional<Measure> plain_;
  Measure& measure_;
  const Pins no_pins_{};
  Constraints constraints_;
  bool& is_bending_;
};

void split_ears(Step& step, DeviceMesh& mesh, Claims& claims, size_t max_cells) {
  const size_t first_new = mesh.points.size();
  split_edges(step, mesh, claims, list_edges_across_ears(mesh), max_cells);
  if (mesh.points.size() == first_new) return;
  // They lie just under the surface. Flips would bring the ears back.
  const Buffer<Index> added = sequence(mesh.device, mesh.points.size() - first_new, first_new);
  const Buffer<Byte> is_old = tabulate<Byte>(mesh.device, "ears", mesh.points.size(),
                                             [=] DEVICE(Index i) { return i < first_new ? 1 : 0; });
  Loosener(step, mesh, {.max_cells = max_cells}, is_old.view())
      .run(added.view(), /*may_flip=*/false);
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
  std::optional<Loosener> loosener;
  if (mesh.edge_nodes.empty()) loosener.emplace(step, mesh, task);
  bool has_changed = false;
  // A pass that frees none may still have brought some nearer.
  for (int failures = 0; failures < 2 && !stranded.empty() && !step.is_cancelled();) {
    if (loosener) has_changed |= loosener->run(stranded.view(), /*may_flip=*/true);
    land(mesh, {CellSet::all(mesh.cells.size()), true, task.aims});
    const size_t before = stranded.size();
    stranded = list_stranded(mesh);
    if (10 * stranded.size() > 9 * before) ++failures;
  }
  return has_changed;
}

void take_surfaces(DeviceMesh& mesh, const CurveOptions& options) {
  check(options);
  SurfaceRequest request{options, request_of(mesh).cuts};
  request.asks_for_any() ? recover_surface(mesh, std::move(request)) : forget_surface(mesh);
  mesh.options_for_cuts = {false, options.feature_angle, options.tolerance};
}

StepResult land_all(DeviceMesh& mesh, Claims& claims, const StepOptions& options) {
  Step step(mesh, claims, options);
  land_fully(step, mesh);
  return step.finish();
}

StepResult curve(DeviceMesh& mesh, Claims& claims, const CurveOptions& options) {
  take_surfaces(mesh, options);
  return land_all(mesh, claims, options.step);
}

StepResult set_order(DeviceMesh& mesh, Claims& claims, int order, const RefineOptions& options) {
  if (order != 1 && order != 2)
    throw InvalidInput({"", "order", " is " + std::to_string(order) + ", but must be 1 or 2"});
  if (!mesh.others.empty() && (order == 1) != mesh.edge_nodes.empty())
    throw InvalidInput({"the mesh has other cells, so its order stays; ",
                        order == 1 ? "linear" : "tets_only",
                        order == 1 ? " drops the nodes of all cells" : " drops them"});
  Step step(mesh, claims, options.step);
  if (order == 1 && !mesh.edge_nodes.empty()) {
    lower_order(mesh);
    if (!request_of(mesh).asks_for_any()) forget_surface(mesh);
  }
  if (order == 2 && mesh.edge_nodes.empty()) {
    if (mesh.lining) split_ears(step, mesh, claims, options.max_cells.value_or(~size_t{0}));
    raise_order(mesh);
    find_frozen(mesh);
  }
  if (order == 2) land_fully(step, mesh);
  return step.finish();
}

}  // namespace tetrefine::BACKEND
