#include "engine/steps/sweeps.hpp"

#include "engine/steps/adaptive_operations.hpp"
#include "kernels/metric/fit.hpp"
#include "kernels/round/settle.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The last rounds of an operation do little, and the next sweep takes up what they would have.
constexpr double tail = 0.05;
/// Flips work on the cells under the first quality, and at the end moves on those under the second.
constexpr double flip_aim = 0.7;
constexpr double polish_aim = 0.6;

/// What a collapse must leave if it may not be mended later.
constexpr double fair_quality = 0.45;

/// What one sweep did and left.
struct SweepOutcome {
  /// Splits and collapses.
  size_t resized = 0;
  size_t cells = 0;
  double longest_split = 0;
  /// Those among which something has changed.
  size_t poor_cells = 0;

  [[nodiscard]] bool is_refining() const { return longest_split > 2; }
};

/// Tells when sweeps have stopped paying: the bulk has settled, and so have the last few spots.
class Convergence {
 public:
  bool is_reached_with(const SweepOutcome& now) {
    // Under 1% of the vertices come or go; or as many do each time, to no effect.
    const bool is_level =
        100 * std::max(now.cells, last_.cells) < 101 * std::min(now.cells, last_.cells);
    const bool is_calm =
        600 * now.resized <= now.cells || (is_level && 10 * now.resized > 9 * last_.resized);
    const bool is_deeper = now.is_refining() && (now.cells > best_.cells ||
                                                 now.longest_split < 0.9 * best_.longest_split);
    const bool is_better = now.poor_cells < best_.poor_cells;
    if (is_deeper) best_ = {0, std::max(now.cells, best_.cells), now.longest_split, now.poor_cells};
    best_.poor_cells = std::min(best_.poor_cells, now.poor_cells);
    idle_sweeps_ = is_deeper || is_better ? 0 : idle_sweeps_ + 1;
    last_ = now;
    const int patience = now.is_refining() ? 6 : now.poor_cells > 0 ? 2 : 0;
    return is_calm && idle_sweeps_ >= patience;
  }

 private:
  SweepOutcome last_;
  SweepOutcome best_{0, 0, infinity, ~size_t{0}};
  int idle_sweeps_ = 0;
};

class Sweeper {
 public:
  Sweeper(Sweeping& shared, Metric& metric)
      : shared_(shared), mesh_(shared.mesh), metric_(metric), work_(mesh_, shared.constraints) {
    take_stock();
    shared.constraints.flag_wedges();
  }

  /// Lowers the metric round small features, and stretches it to the cells that are allowed.
  /// Returns whether it has changed.
  bool revise_metric(bool is_refining) {
    const Device::Phase phase(mesh_.device, "assess");
    MetricField& field = metric_.field();
    bool is_revised = !is_refining && field.forget_hidden_zones();
    if (field.stretch == 1)
      is_revised |= field.add_small_features(shared_.constraints.view(), metric_.view());
    if (is_revised) work_.wake(metric_.refresh().view());

    const CellForecast forecast = forecast_cells(mesh_.device, metric_.view());
    forecast_ = forecast.likely;
    const double stretch = stretched(field.stretch, forecast.likely / allowed_);
    if (stretch == field.stretch) {
      mesh_.check_fits(forecast.least / 6, forecast.least);
      return is_revised;
    }
    field.stretch = stretch;
    work_.wake(metric_.refresh().view());
    return true;
  }

  /// Collapses come first, and two rounds of splits at most double the cells. So the mesh is mended
  /// as it grows, and never gets much larger than it will end.
  SweepOutcome sweep() {
    SweepOutcome outcome;
    outcome.resized =
        run(Collapsing(work_, metric_, {poor_quality, false, fair_quality}, {tail})).changes();
    const size_t cells = mesh_.cells.size() - mesh_.known_gaps;
    // Stretched cells have both short and long edges, and the short ones must go first.
    const bool is_shrinking =
        static_cast<double>(cells) > forecast_ && 10 * cells < 9 * mesh_.cells.size();
    if (!is_shrinking) {
      list_long_edges(work_, metric_.view());
      const Splitting splitting = split();
      outcome.resized += splitting.changes();
      outcome.longest_split = splitting.longest();
    }
    flip();
    run(Relaxing(work_, metric_, 1, 1));
    mend(poor_quality);
    outcome.poor_cells = work_.listed_count();
    compact_elements(mesh_);
    outcome.cells = mesh_.cells.size();
    return outcome;
  }

  /// The forecast is low for thin parts. Returns whether the limit has shown that, and is worth
  /// another try.
  bool allow_fewer_cells() {
    if (!was_held_back_ && mesh_.cells.size() <= shared_.max_cells) return false;
    const auto limit = static_cast<double>(shared_.max_cells);
    allowed_ = std::min(allowed_, forecast_) *
               std::clamp(0.9 * limit / static_cast<double>(mesh_.cells.size()), 0.5, 0.9);
    return ++retries_ <= 3;
  }

  void polish() {
    for (const auto& [aim, turns] : {std::pair(1.0, 1U), std::pair(polish_aim, 3U)}) {
      mend(fair_quality);
      flip();
      run(Relaxing(work_, metric_, aim, turns));
    }
    compact_elements(mesh_);
  }

  [[nodiscard]] bool is_limited() const { return was_held_back_ || metric_.field().stretch > 1; }

  void split_large_cells(double max_volume) {
    do {
      list_large_cells(work_, metric_.view(), max_volume);
    } while (split().changes() > 0);
  }

 private:
  /// The cells go with the inverse cube. A cube root would not round alike on every host.
  static double stretched(double stretch, double excess) {
    constexpr double notch = 1.01;
    constexpr double cubed = notch * notch * notch;
    for (; excess > 1 && excess < infinity; excess /= cubed) stretch *= notch;
    for (; excess * cubed * cubed < 1 && stretch > 1; excess *= cubed)
      stretch = std::max(1.0, stretch / notch);
    return stretch;
  }

  template <class Kind>
  Kind run(Kind operation) {
    shared_.step.run(operation);
    return operation;
  }

  Splitting split() {
    Splitting splitting =
        run(Splitting(work_, shared_.claims, metric_, {tail, 2, shared_.max_cells}));
    was_held_back_ = splitting.was_held_back();
    if (splitting.changes() > 0) take_stock();
    return splitting;
  }
  void flip() { run(Flipping(work_, metric_, flip_aim, {tail, 8, shared_.max_cells})); }
  void mend(double quality) { run(Collapsing(work_, metric_, {quality, true}, {tail})); }

  /// Brings the constraints up to date, which new vertices need.
  void take_stock() {
    const Device::Phase phase(mesh_.device, "assess");
    compact_elements(mesh_);
    shared_.constraints.flag_vertices();
  }

  Sweeping& shared_;
  DeviceMesh& mesh_;
  Metric& metric_;
  Worklist work_;
  double forecast_ = 0;
  /// What the forecast may be. The margin is for splits that collapses then make up for.
  double allowed_ = 0.9 * static_cast<double>(std::max<size_t>(shared_.max_cells, 1));
  int retries_ = 0;
  bool was_held_back_ = false;
};

}  // namespace

void sweep_until_fit(Sweeping& sweeping, Metric& metric) {
  // Each halving of a size takes about three, and a double has 52 of those.
  constexpr int most_sweeps = 160;
  Sweeper sweeper(sweeping, metric);
  Convergence convergence;
  bool is_refining = true;
  for (int count = 0; count < most_sweeps && !sweeping.step.is_cancelled(); ++count) {
    const bool is_revised = sweeper.revise_metric(is_refining);
    const SweepOutcome outcome = sweeper.sweep();
    ++sweeping.sweeps;
    const bool is_done = convergence.is_reached_with(outcome);
    is_refining = outcome.is_refining() && !is_done;
    if (is_done && !is_revised && !metric.field().has_hidden_zones() &&
        !sweeper.allow_fewer_cells())
      break;
  }
  sweeper.polish();
  if (sweeping.max_volume) sweeper.split_large_cells(*sweeping.max_volume);
  sweeping.reached_max_cells = sweeper.is_limited();
}

}  // namespace tetrefine::BACKEND
