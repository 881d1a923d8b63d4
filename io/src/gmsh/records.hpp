#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include "gmsh/input.hpp"

namespace tetrefine::io::gmsh {

inline constexpr std::size_t records_per_batch = 4096;

template <typename Batch, typename Parse>
Batch parse_batch(Input& input, std::size_t count, const Parse& parse_record) {
  Batch batch;
  for (std::size_t i = 0; i < count; ++i) {
    input.begin_record();
    parse_record(input, batch);
    input.end_record();
  }
  return batch;
}

/// Finding the ends of lines is far quicker than parsing them, so one thread feeds many.
template <typename Batch, typename Parse, typename Take>
void read_lines_in_parallel(Input& input, std::size_t count, const Parse& parse_record,
                            const Take& take) {
  struct Job {
    Input input;
    std::size_t count;
    Batch batch;
    /// Held back until the job's turn, so that the first fault in the file is the one reported.
    std::exception_ptr failure;
  };
  using JobPointer = std::shared_ptr<Job>;

  const auto split = [&](tbb::flow_control& flow) {
    auto job = std::make_shared<Job>(Job{input, std::min(count, records_per_batch)});
    if (count == 0) flow.stop();
    count -= job->count;
    input.skip_lines(job->count);
    return job;
  };
  const auto work = [&](JobPointer job) {
    try {
      job->batch = parse_batch<Batch>(job->input, job->count, parse_record);
    } catch (...) {
      job->failure = std::current_exception();
    }
    return job;
  };
  const auto join = [&](const JobPointer& job) {
    if (job->failure) std::rethrow_exception(job->failure);
    take(job->batch);
  };
  using tbb::filter_mode;
  tbb::parallel_pipeline(
      4 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
      tbb::make_filter<void, JobPointer>(filter_mode::serial_in_order, split) &
          tbb::make_filter<JobPointer, JobPointer>(filter_mode::parallel, work) &
          tbb::make_filter<JobPointer, void>(filter_mode::serial_in_order, join));
}

/// Reads records, which in text stand one to a line. `parse_record(input, batch)` adds one to a
/// batch, and may run on several threads; `take(batch)` gets the batches in the file's order.
template <typename Batch, typename Parse, typename Take>
void read_records(Input& input, std::size_t count, const Parse& parse_record, const Take& take) {
  if (!input.is_binary() && count > records_per_batch) {
    read_lines_in_parallel<Batch>(input, count, parse_record, take);
    return;
  }
  for (std::size_t done = 0; done < count; done += records_per_batch) {
    take(parse_batch<Batch>(input, std::min(count - done, records_per_batch), parse_record));
  }
}

}  // namespace tetrefine::io::gmsh
