#include <cmath>
#include <numeric>

#include "mpi/parts/arrays.hpp"
#include "mpi/steps/moving_targets.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {
namespace {

class Adaptation {
 public:
  Adaptation(Distribution& mesh, const AdaptTarget& target, const AdaptOptions& options)
      : mesh_(mesh),
        ranks_(*mesh.ranks),
        max_cells_(static_cast<double>(
            std::max<std::size_t>(options.max_cells.value_or(~std::size_t{0}), 1))),
        passes_(mesh, options.step, Passes::Values::from_the_input),
        pins_(passes_, options.pins),
        metric_(passes_, target) {}

  void run(std::optional<double> gradation, bool has_limit) {
    find_sources(has_limit);
    if (gradation) {
      // A formula can be graded only on a mesh that resolves it.
      if (metric_.has_formulas() && *gradation > 1) fill_budget();
      metric_.grade(*gradation);
    }
    fill_budget();
    mend();
    // The forecast is low for thin parts.
    for (int tries = 0; tries < 3 && cell_count() > max_cells_; ++tries) {
      allowed_ = std::min(allowed_, forecast_) * margin * max_cells_ / cell_count();
      converge();
      mend();
    }
    passes_.balance(std::vector(mesh_.cell_count(), 1.0), ranks_.size());
  }

  AdaptResult finish(bool records_metric) {
    const detail::Assessment own = mesh_.part->assess(metric_.now());
    AdaptResult result{passes_.finish(), {}, sweeps_, is_limited_};
    for (const MetricFit& fit : ranks_.each(own.fit)) {
      add_to(result.fit.length, fit.length);
      add_to(result.fit.quality, fit.quality);
      std::ranges::transform(result.fit.length_histogram, fit.length_histogram,
                             result.fit.length_histogram.begin(), std::plus());
    }
    if (!records_metric) return result;
    result.metrics = own.metrics;
    result.qualities = own.qualities;
    return result;
  }

 private:
  /// The parts are balanced anew whenever one has grown so many times.
  static constexpr std::size_t growth = 8;
  /// A smaller part is nearly all cut.
  static constexpr std::size_t least_part = 500;
  /// One rank leaves hardly a cell under this, if the metric can be met.
  static constexpr double fair_quality = 0.55;
  /// Of the limit on the cells, as on one rank.
  static constexpr double margin = 0.9;
  /// Of that, what is aimed at first. With all of it, `unit_edges` is up to 3 points lower.
  static constexpr double first_share = 0.7;

  [[nodiscard]] double cell_count() const { return static_cast<double>(mesh_.peers->cells); }

  [[nodiscard]] bool has_room() const {
    return mesh_.peers->pass.stretch > 1 && cell_count() < margin * max_cells_;
  }

  /// Under a limit, the mesh comes up to it from below: collapses would leave many edges short.
  void fill_budget() {
    converge();
    for (int tries = 0; tries < 3 && has_room(); ++tries) {
      allowed_ = forecast_ + max_cells_ - cell_count();
      converge();
    }
  }

  void converge() {
    stretchings_ = 0;
    std::vector<double> asked = forecast().counts;
    while (!passes_.is_cancelled()) {
      for (double& count : asked) count = 1 + std::min<double>(count, growth);
      const std::size_t parts = mesh_.peers->cells / least_part;
      passes_.balance(asked, static_cast<int>(std::clamp<std::size_t>(parts, 1, ranks_.size())));
      const std::size_t limit = growth * std::max(ranks_.max(mesh_.cell_count()), least_part / 2);
      const bool has_ended =
          passes_.run_everywhere([&](const StepOptions& step) { return adapt_own(step); }, limit);
      sweeps_ += ranks_.max(std::exchange(own_sweeps_, 0));
      Forecast next = forecast();
      if (has_ended && !next.has_stretched) return;
      asked = std::move(next.counts);
    }
  }

  /// One rank finds all the small features at once, and before a limit stretches the metric. Pass
  /// by pass, the first would hide their neighbours, and under a limit there would be none.
  void find_sources(bool has_limit) {
    std::vector<std::byte>& unshared = mesh_.peers->pass.new_sources;
    std::vector<std::byte> found;
    const auto look = [&](const StepOptions& /*step*/) {
      StepResult result = mesh_.part->find_size_sources(metric_.now(), pins_.now());
      std::ranges::copy(std::exchange(unshared, {}), std::back_inserter(found));
      return result;
    };
    if (!has_limit) passes_.run_alone(look);
    if (has_limit || ranks_.any(!found.empty())) passes_.run_everywhere(look);
    unshared = std::move(found);
    passes_.share_sources();
  }

  /// Where cuts have crossed, a vertex may have been free only while its neighbours were held.
  void mend() {
    if (!ranks_.any(!mesh_.sharing().neighbours().empty())) return;
    for (std::size_t before = ~std::size_t{0}; !passes_.is_cancelled();) {
      const std::vector<double> qualities = mesh_.part->assess(metric_.now()).qualities.to_host();
      std::vector<Index> poor;
      for (Index cell = 0; cell < qualities.size(); ++cell) {
        if (qualities[cell] < fair_quality) poor.push_back(cell);
      }
      const std::size_t count = ranks_.sum(poor.size());
      if (count == 0 || count > before / 2) return;
      before = count;
      passes_.run_near(poor, [&](const StepOptions& step) { return adapt_own(step); });
      sweeps_ += ranks_.max(std::exchange(own_sweeps_, 0));
    }
  }

  StepResult adapt_own(const StepOptions& step) {
    AdaptResult result = mesh_.part->adapt(metric_.now(), {.pins = pins_.now(), .step = step});
    own_sweeps_ += result.sweeps;
    return {std::move(result.rounds), result.transfer, result.cancelled};
  }

  struct Forecast {
    std::vector<double> counts;
    bool has_stretched = false;
  };

  /// Also stretches the metric to the cells that are allowed.
  Forecast forecast() {
    Forecast result{mesh_.part->assess(metric_.now()).cell_counts.to_host()};
    forecast_ = ranks_.sum(std::reduce(result.counts.begin(), result.counts.end()));
    if (forecast_ > allowed_ && !std::exchange(has_met_limit_, true)) allowed_ *= first_share;
    double& stretch = mesh_.peers->pass.stretch;
    const double factor = std::max(1 / stretch, std::cbrt(forecast_ / allowed_));
    // The forecast of a mesh of a few cells can swing for ever.
    result.has_stretched = std::abs(factor - 1) > 0.02 && ++stretchings_ <= 16;
    if (!result.has_stretched) return result;
    stretch *= factor;
    is_limited_ = stretch > 1.001;
    forecast_ /= factor * factor * factor;
    for (double& count : result.counts) count /= factor * factor * factor;
    return result;
  }

  Distribution& mesh_;
  Ranks& ranks_;
  double max_cells_;
  Passes passes_;
  MovingPins pins_;
  MovingMetric metric_;
  /// The cells that the metric asks for, and the most that it may.
  double forecast_ = 0;
  double allowed_ = margin * max_cells_;
  int stretchings_ = 0;
  bool is_limited_ = false;
  bool has_met_limit_ = false;
  std::size_t sweeps_ = 0;
  std::size_t own_sweeps_ = 0;
};

}  // namespace

AdaptResult adapt(Distribution& mesh, const AdaptTarget& target, const AdaptOptions& options) {
  Adaptation adaptation(mesh, target, options);
  adaptation.run(target.bounds.gradation, options.max_cells.has_value());
  return adaptation.finish(options.record_metric);
}

}  // namespace tetrefine::mpi
