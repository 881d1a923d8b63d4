#include "engine/steps/sweeps.hpp"

#include "engine/steps/adaptive_operations.hpp"
#include "engine/steps/convergence.hpp"
#include "kernels/metric/fit.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/search/cell_order.hpp"
#include "kernels/surface/misfit.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The qualities under which cells are worked on: by flips, by the moves of a sweep, and by the
/// last.
constexpr double flip_aim = 0.7;
constexpr double move_aim = 0.8;
constexpr double polish_aim = 0.6;
/// What a collapse must leave if its cells may not be mended later.
constexpr double fair_quality = 0.45;

class Sweeper : Workpiece {
 public:
  Sweeper(const Workpiece& workpiece, size_t max_cells)
      : Workpiece(workpiece), max_cells_(max_cells), work_(mesh, constraints) {
    constraints.flag_vertices();
    constraints.flag_wedges();
    if (!mesh.peers || !mesh.peers->pass.awake) return;
    work_.wake_only(Buffer(mesh.device, *mesh.peers->pass.awake).view());
    awake_ = static_cast<double>(mesh.peers->pass.awake->size());
  }

  [[nodiscard]] Sweeps tally() const { return {sweeps_, is_limited_ || was_held_back_}; }

  void converge() {
    // Enough to halve a size as often as a double can be.
    constexpr int most_sweeps = 160;
    Convergence convergence(awake_);
    for (int count = 0; count < most_sweeps && !step.is_cancelled(); ++count) {
      const bool is_revised = revise_metric();
      if (convergence.is_reached_with(sweep()) && !is_revised && !allow_fewer_cells()) return;
    }
  }

  void grade(double gradation) {
    // An expression can be graded only on a mesh that resolves it.
    metric.field().is_given() ? static_cast<void>(revise_metric()) : converge();
    if (step.is_cancelled()) return;
    metric.grade(gradation);
    work_.wake(metric.refresh().view());
  }

  void polish() {
    for (const auto& [aim, turns] : {std::pair(infinity, 1U), std::pair(polish_aim, 3U)}) {
      mend(fair_quality);
      flip();
      run(Relaxing(work_, metric, aim, turns));
    }
    compact_elements(mesh);
    if (mesh.lining && will_bend(mesh)) {
      split_all([&] { list_ears(work_); });
      run(Relaxing(work_, metric, polish_aim, 3));
    }
    // Those that an earlier step has left short of the surface.
    land(mesh, {.cells = CellSet::all(mesh.cells.size()), .retries = true});
  }

  void split_large_cells(double max_volume) {
    split_all([&] { list_large_cells(work_, metric.view(), max_volume); });
  }

 private:
  /// Collapses come first, and two rounds of splits about double the cells. So the mesh is mended
  /// as it grows, and never gets much larger than it will end.
  SweepOutcome sweep() {
    ++sweeps_;
    const CollapseRule rule = CollapseRule::coarsening(poor_quality, fair_quality);
    size_t resized = run(Collapsing(work_, metric, rule, {true})).changes();
    double longest_split = 0;
    // Stretched cells have both short and long edges, and the short ones must go first.
    const size_t left = mesh.cells.size() - mesh.known_gaps;
    if (static_cast<double>(left) <= forecast_ || 10 * mesh.known_gaps < mesh.cells.size()) {
      list_long_edges(work_, metric.view());
      const Splitting splitting = split();
      resized += splitting.changes();
      longest_split = splitting.longest();
    }
    keep_cells_together(resized);
    flip();
    run(Relaxing(work_, metric, move_aim, 1));
    mend(poor_quality);
    const size_t poor_cells = work_.listed_count();
    compact_elements(mesh);
    return {static_cast<double>(mesh.cells.size()), static_cast<double>(resized), longest_split,
            static_cast<double>(poor_cells)};
  }

  /// New cells go to the end or into gaps, and scattered stars cost a sixth more time. So the cells
  /// are sorted whenever about a sixteenth of the vertices have come or gone.
  void keep_cells_together(size_t resized) {
    resized_since_sort_ += resized;
    if (96 * resized_since_sort_ <= mesh.cells.size()) return;
    resized_since_sort_ = 0;
    const Device::Phase phase(mesh.device, "assess");
    // Their memory serves the sort.
    claims = {};
    compact_elements(mesh);
    sort_cells(mesh);
  }

  /// Lowers the metric round small features, and stretches it to the cells that are allowed.
  /// Returns whether it has changed.
  bool revise_metric() {
    const Device::Phase phase(mesh.device, "assess");
    MetricField& field = metric.field();
    const bool is_revised = field.add_sources(mesh, constraints.view(), metric.view());
    if (is_revised) work_.wake(metric.refresh().view());

    const CellForecast forecast = forecast_cells(mesh.device, metric.view());
    forecast_ = forecast.likely;
    const double stretch =
        std::max(least_stretch_, field.stretch * cube_root(forecast_ / allowed_));
    if (std::abs(stretch / field.stretch - 1) > 0.01 && stretch < infinity) {
      field.stretch = stretch;
      is_limited_ = stretch > 1;
      work_.wake(metric.refresh().view());
      return true;
    }
    // A part is spread over the others as it grows.
    const double least = forecast.least / (mesh.peers ? mesh.peers->count : 1);
    mesh.check_fits(least / 6, least);
    return is_revised;
  }

  /// The forecast is low for thin parts. Returns whether the limit has shown that, and is worth
  /// another try.
  bool allow_fewer_cells() {
    if (!was_held_back_ && mesh.cells.size() <= max_cells_) return false;
    const double share = static_cast<double>(max_cells_) / static_cast<double>(mesh.cells.size());
    allowed_ = std::min(allowed_, forecast_) * margin * std::clamp(share, 0.5, 1.0);
    return ++retries_ <= 3;
  }

  template <class Kind>
  Kind run(Kind operation) {
    step.run(operation);
    return operation;
  }

  Splitting split() {
    Splitting splitting = run(Splitting(work_, claims, metric, {true, 2, max_cells_}));
    was_held_back_ = splitting.was_held_back();
    if (splitting.changes() > 0) {
      const Device::Phase phase(mesh.device, "assess");
      compact_elements(mesh);
      constraints.flag_new_vertices();
    }
    return splitting;
  }
  void split_all(const std::function<void()>& list) {
    const bool was_held_back = was_held_back_;
    do {
      list();
    } while (split().changes() > 0);
    was_held_back_ = was_held_back_ || was_held_back;
  }
  void flip() { run(Flipping(work_, metric, flip_aim, {true, 8, max_cells_})); }
  void mend(double aim) { run(Collapsing(work_, metric, CollapseRule::mending(aim), {true})); }

  /// Of the limit on the cells. The rest is for splits that collapses then make up for.
  static constexpr double margin = 0.9;

  size_t max_cells_;
  Worklist work_;
  double awake_ = infinity;
  size_t sweeps_ = 0;
  size_t resized_since_sort_ = 0;
  /// The cells that the metric asks for, and the most that it may.
  double forecast_ = 0;
  double allowed_ = margin * static_cast<double>(std::max<size_t>(max_cells_, 1));
  double least_stretch_ = metric.field().stretch;
  int retries_ = 0;
  /// Whether the limit has stretched the metric, and whether it stopped the last splits.
  bool is_limited_ = false;
  bool was_held_back_ = false;
};

}  // namespace

Sweeps sweep_until_fit(const Workpiece& workpiece, const SweepLimits& limits) {
  Sweeper sweeper(workpiece, limits.max_cells);
  if (limits.gradation) sweeper.grade(*limits.gradation);
  sweeper.converge();
  if (!workpiece.step.is_cancelled()) sweeper.polish();
  if (limits.max_volume) sweeper.split_large_cells(*limits.max_volume);
  return sweeper.tally();
}

}  // namespace tetrefine::BACKEND
