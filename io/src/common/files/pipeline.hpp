#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

namespace tetrefine::io {

/// Does what `while (auto piece = cut()) take(convert(*piece));` does, and throws what it would,
/// but converts on several threads. `cut` runs ahead of `take`, and must not throw.
template <typename Cut, typename Convert, typename Take>
void convert_in_order(const Cut& cut, const Convert& convert, const Take& take) {
  using Piece = typename std::invoke_result_t<Cut>::value_type;
  struct Job {
    std::optional<Piece> piece;
    std::invoke_result_t<Convert, Piece&> result;
    /// Held back until the job's turn, so that the first fault in the file is the one reported.
    std::exception_ptr failure;
  };
  using JobPointer = std::shared_ptr<Job>;

  // An exception that left a stage would cancel the pipeline, which leaks the jobs under way.
  std::exception_ptr first_failure;
  std::atomic<bool> has_failed = false;

  const auto split = [&](tbb::flow_control& flow) {
    auto job = std::make_shared<Job>(Job{cut()});
    if (!job->piece || has_failed) flow.stop();
    return job;
  };
  const auto work = [&](JobPointer job) {
    try {
      job->result = convert(*job->piece);
    } catch (...) {
      job->failure = std::current_exception();
    }
    return job;
  };
  const auto join = [&](const JobPointer& job) {
    if (has_failed) return;
    try {
      if (job->failure) std::rethrow_exception(job->failure);
      take(job->result);
    } catch (...) {
      first_failure = std::current_exception();
      has_failed = true;
    }
  };
  using tbb::filter_mode;
  tbb::parallel_pipeline(
      4 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
      tbb::make_filter<void, JobPointer>(filter_mode::serial_in_order, split) &
          tbb::make_filter<JobPointer, JobPointer>(filter_mode::parallel, work) &
          tbb::make_filter<JobPointer, void>(filter_mode::serial_in_order, join));
  if (first_failure) std::rethrow_exception(first_failure);
}

/// The same for `take(convert(i))`, with each i under `count`.
template <typename Convert, typename Take>
void convert_each(std::size_t count, const Convert& convert, const Take& take) {
  std::size_t next = 0;
  convert_in_order([&] { return next < count ? std::optional(next++) : std::nullopt; }, convert,
                   take);
}

}  // namespace tetrefine::io
