#pragma once

#include <chrono>

namespace tetrefine::bench {

/// Calls `work`, stores the time it took, and returns its result.
template <class Work>
auto timed(double& seconds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace tetrefine::bench
