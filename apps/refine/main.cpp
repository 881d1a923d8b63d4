#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>

#include <tbb/global_control.h>

#include "console.hpp"
#include "errors.hpp"
#include "job.hpp"
#include "options.hpp"
#include "sudden_end.hpp"
#include "summary.hpp"

namespace tetrefine::app {
namespace {

enum class ExitStatus { done = 0, failed = 1, wrong_usage = 2, target_missed = 3 };

/// The files are in place by now, so a summary that cannot be printed does not fail the run.
void print_summary(const Options& options, const Outcome& outcome) {
  try {
    const std::string summary = summarize(options, outcome);
    if (std::fputs(summary.c_str(), stdout) != EOF && std::fflush(stdout) != EOF) return;
    print_message("warning", "the summary could not be written to standard output");
  } catch (const std::bad_alloc&) {
    print_message("warning", "no memory is left for the summary");
  }
}

ExitStatus run_and_summarize(const Options& options) {
  // Files are parsed and compressed in parallel too.
  std::optional<tbb::global_control> limit;
  if (options.threads > 0)
    limit.emplace(tbb::global_control::max_allowed_parallelism, options.threads);
  const Outcome outcome = run_job(options);
  print_summary(options, outcome);
  for (const Shortfall& shortfall : outcome.shortfalls)
    print_message("warning", shortfall.describe());
  return outcome.shortfalls.empty() ? ExitStatus::done : ExitStatus::target_missed;
}

ExitStatus run_command(int argc, const char* const* argv) {
  // CUDA sets up eight queues by default, which takes 0.1 s, and the engine has one stream.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*replace=*/0);
  try {
    guard_against_sudden_end();
    const std::optional<Options> options = parse_options(argc, argv);
    return options ? run_and_summarize(*options) : ExitStatus::done;
  } catch (const UsageError& error) {
    print_message("error", std::string(error.what()) + "\nSee refine --help.");
    return ExitStatus::wrong_usage;
  } catch (const std::exception& error) {
    print_message("error", describe_failure(error));
  }
  return ExitStatus::failed;
}

}  // namespace
}  // namespace tetrefine::app

int main(int argc, char** argv) {
  return static_cast<int>(tetrefine::app::run_command(argc, argv));
}
