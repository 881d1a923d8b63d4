// A job from start to end: check, read, run the steps on the best back end, write.

#include "engine/job/run.hpp"

#include <set>
#include <utility>

#include "engine/job/common/rules.hpp"
#include "engine/job/outputs/outputs.hpp"
#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {
namespace {

/// The engine's part of a job. A try that throws leaves nothing behind.
struct EngineRun {
  const Job& job;
  const Backends& backends;
  Inputs inputs;
  /// A lost try counts as part of the start.
  Stopwatch stopwatch;

  Product on_best_backend(const GpuProbe& probe) {
    probe.check_named_gpu();
    if (job.backend) return on(*job.backend, job.context, /*is_last_try=*/true);
    std::optional<std::string> reason = probe.reason_to_avoid_gpu(inputs);
    try {
      if (!reason) return on(Backend::cuda, job.context, /*is_last_try=*/false);
    } catch (const Error& error) {
      reason = reason_to_leave_gpu(error);
      if (!reason) throw;
      job.on_warning(*reason + "\nStarting again on the CPU.");
    }
    Product product = on(Backend::cpu, {.threads = job.context.threads}, /*is_last_try=*/true);
    product.report.why_not_gpu = *reason;
    return product;
  }

  Product on(Backend backend, ContextOptions options, bool is_last_try) {
    options.backend = backend;
    const Context context = backends.start(options);
    Product product{.report = {.backend = backend, .device = context.description()}};
    Report& report = product.report;
    report.seconds.start = stopwatch.seconds();
    if (job.rounds) product.series = std::make_unique<RoundSeries>(*job.rounds, job.writing);
    RoundSeries* series = product.series.get();

    Mesh mesh = make_first_mesh(context, job, inputs, report);
    if (is_last_try) {
      inputs.mesh = inputs.field_source = {};
      inputs.bare_cloud.reset();
    }
    if (job.diagnostics || series != nullptr) mesh.start_history();
    if (series != nullptr) series->add(mesh);
    Team alone;
    run_steps({job, inputs, mesh, report, series, product.diagnostics, alone});
    gather_result(job, mesh, product);

    report.peak_bytes = context.memory_use().peak;
    if (series != nullptr) report.seconds.write += series->seconds();
    report.seconds.engine = stopwatch.seconds() - report.seconds.start - report.seconds.write;
    product.labels = std::move(inputs.labels);
    return product;
  }
};

}  // namespace

void prepare(Job& job, std::set<std::string>& told) {
  if (!job.on_progress) job.on_progress = [](const std::string&) {};
  job.on_warning = [&told, warn = job.on_warning](const Message& message) {
    if (warn && told.insert(message).second) warn(message);
  };
  job.reading.on_warning = job.point_reading.on_warning = job.on_warning;
  // No other format has a place for the cards, which would only hold the steps back.
  if (count_outputs(job, ".inp") == 0) job.reading.mesh_only = true;
  check_combination(job);
  check_outputs(job);
}

Report run_on(const Backends& backends, Job job) {
  const Stopwatch stopwatch;
  std::set<std::string> warnings;
  prepare(job, warnings);
  const GpuProbe probe(job, backends);
  warn_of_unused_encodings(job);
  const double seconds_to_check = stopwatch.seconds();

  Inputs inputs = read_inputs(job);
  const double seconds_to_read = stopwatch.seconds() - seconds_to_check;

  Product product = EngineRun{job, backends, std::move(inputs)}.on_best_backend(probe);
  product.report.seconds.start += seconds_to_check;
  product.report.seconds.read = seconds_to_read;
  write_outputs(job, product);
  return std::move(product.report);
}

}  // namespace tetrefine::job

tetrefine::Report tetrefine::run_job(const Job& job) { return job::run_on({}, job); }
