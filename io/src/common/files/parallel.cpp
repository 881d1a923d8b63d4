#include "common/files/parallel.hpp"

#include <algorithm>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace tetrefine::io {

void for_each_range(std::size_t count, std::size_t step, const RangeBody& body) {
  const auto run_piece = [&](std::size_t begin) { body(begin, std::min(begin + step, count)); };
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::parallel_for(std::size_t{0}, count, step, run_piece, own);
}

void run_uncancelled(const std::function<void()>& work) {
  for_each_range(1, 1, [&](std::size_t, std::size_t) { work(); });
}

std::size_t count_threads() {
  return std::min(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                  tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

}  // namespace tetrefine::io
