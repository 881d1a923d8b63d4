#include "job.hpp"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "console.hpp"
#include "diagnostics.hpp"
#include "encoding.hpp"
#include "first_mesh.hpp"
#include "inputs.hpp"
#include "outputs.hpp"
#include "round_series.hpp"
#include "steps.hpp"
#include "stopwatch.hpp"

namespace tetrefine::app {
namespace {

void warn_of_replaced(const std::vector<std::string>& fields, Console& console) {
  if (fields.empty()) return;
  console.warn(fmt::format("--diagnostics replaces the input's {}", fmt::join(fields, ", ")));
}

void gather_result(const Options& options, const Mesh& mesh, Console& console, Product& product) {
  console.show_progress("gathering the result");
  Outcome& outcome = product.outcome;
  outcome.vertices = mesh.vertex_count();
  outcome.statistics = mesh.statistics();
  if (options.outputs.empty() && !options.point_map && outcome.shortfalls.empty()) return;
  if (can_stream_outputs(options) && outcome.shortfalls.empty()) {
    const Stopwatch stopwatch;
    product.streamed = stream_outputs(options, mesh, console);
    outcome.seconds.write = stopwatch.seconds();
    return;
  }
  product.mesh = mesh.to_host();
  for (Shortfall& shortfall : outcome.shortfalls) shortfall.locate(product.mesh);
  if (options.diagnostics) warn_of_replaced(add_diagnostics(mesh, product.mesh), console);
}

/// The engine's part of a job. A try that throws leaves nothing behind.
struct EngineRun {
  const Options& options;
  const Backends& backends;
  Console& console;
  Inputs inputs;
  /// Runs from the end of the reading, so a lost try counts as part of the start.
  Stopwatch stopwatch;

  Product on_best_backend(const BackendChooser& chooser) {
    const BackendChoice choice = chooser.choose(inputs);
    if (!may_start_again(choice)) return on(choice);
    BackendChoice fallback{Backend::cpu};
    try {
      return on(choice);
    } catch (const Error& error) {
      const std::optional<std::string> reason = reason_to_leave_gpu(error);
      if (!reason) throw;
      fallback.reason = *reason;
    }
    console.warn(fallback.reason + "\nStarting again on the CPU.");
    return on(fallback);
  }

  [[nodiscard]] bool may_start_again(const BackendChoice& choice) const {
    return !options.backend && choice.backend == Backend::cuda;
  }

  Product on(const BackendChoice& choice) {
    const Context context = backends.start({.backend = choice.backend, .threads = options.threads});
    Product product{.outcome = {.choice = choice, .device = context.description()}};
    Outcome& outcome = product.outcome;
    outcome.seconds.start = stopwatch.seconds();
    if (options.rounds) {
      product.series = std::make_unique<RoundSeries>(*options.rounds, encoding_of(options));
    }
    RoundSeries* series = product.series.get();

    Mesh mesh = make_first_mesh(context, options, inputs, console, outcome);
    if (!may_start_again(choice)) free_first_input();
    if (options.diagnostics || series != nullptr) mesh.start_history();
    if (series != nullptr) series->add(mesh);
    run_steps({options, inputs.coordinates, inputs.cloud, console, mesh, outcome, series});
    gather_result(options, mesh, console, product);

    outcome.peak_bytes = context.memory_use().peak;
    outcome.seconds.write += series != nullptr ? series->seconds() : 0;
    outcome.seconds.engine = stopwatch.seconds() - outcome.seconds.start - outcome.seconds.write;
    return product;
  }

  void free_first_input() {
    inputs.mesh = {};
    inputs.bare_cloud = {};
  }
};

}  // namespace

Outcome run_job(const Options& options, const Backends& backends) {
  Console console;
  Stopwatch stopwatch;
  check_outputs(options);
  const BackendChooser chooser(options, backends);
  warn_of_unused_encodings(options, console);
  const double seconds_to_check = stopwatch.lap();

  Inputs inputs = read_inputs(options, console);
  const double seconds_to_read = stopwatch.lap();

  Product product =
      EngineRun{options, backends, console, std::move(inputs)}.on_best_backend(chooser);
  product.outcome.seconds.start += seconds_to_check;
  product.outcome.seconds.read = seconds_to_read;
  write_outputs(options, product, console);
  return std::move(product.outcome);
}

}  // namespace tetrefine::app
