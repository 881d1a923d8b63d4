#include "command.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>

#include <tbb/global_control.h>

#include "console.hpp"
#include "flags.hpp"
#include "sudden_end.hpp"
#include "summary.hpp"

namespace tetrefine::app {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2, target_missed = 3 };

/// The files are in place by now, so a summary that cannot be printed does not fail the run.
void print_summary(const Job& job, const Report& report) {
  try {
    const std::string summary = summarize(job, report);
    if (std::fputs(summary.c_str(), stdout) != EOF && std::fflush(stdout) != EOF) return;
    print_message("warning", "the summary could not be written to standard output");
  } catch (const std::bad_alloc&) {
    print_message("warning", "no memory is left for the summary");
  }
}

using Runner = std::function<Report(const Job&)>;

Report run_on_console(Job job, const Runner& run) {
  // Files are parsed and compressed in parallel too.
  std::optional<tbb::global_control> limit;
  if (job.context.threads > 0) {
    limit.emplace(tbb::global_control::max_allowed_parallelism, job.context.threads);
  }
  Console console;
  job.on_progress = [&](const std::string& activity) { console.show_progress(activity); };
  job.on_warning = [&](const Message& message) { console.warn(with_flags(message)); };
  guard_outputs(job);
  return run(job);
}

void print_outcome(const Job& job, const Report& report) {
  print_summary(job, report);
  for (const auto& shortfall : report.shortfalls) print_message("warning", describe(shortfall));
  if (report.surface && report.surface->stranded_vertices > 0)
    print_message("warning", describe_stranded(*report.surface));
}

}  // namespace

void prepare_process() {
  // CUDA sets up eight queues by default, which takes 0.1 s, and the engine has one stream.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*replace=*/0);
  try {
    guard_against_sudden_end();
  } catch (const std::exception& error) {
    print_message("error", describe_failure(error));
    std::exit(failed);
  }
}

int run_command(int argc, const char* const* argv, const Runner& run, bool speaks) {
  const auto end_with = [&](ExitStatus status, std::string_view message) {
    if (speaks) print_message("error", message);
    return status;
  };
  try {
    const std::optional<Job> job = parse_flags(argc, argv);
    if (!job) return done;
    const Report report = run_on_console(*job, run);
    if (speaks) print_outcome(*job, report);
    return report.met_targets() ? done : target_missed;
  } catch (const InvalidJob& error) {
    return end_with(wrong_usage, with_flags(error) + "\nSee refine --help.");
  } catch (const Error& error) {
    return end_with(failed, with_flags(error));
  } catch (const std::exception& error) {
    return end_with(failed, describe_failure(error));
  }
}

}  // namespace tetrefine::app
