#pragma once

#include <cstddef>
#include <functional>

namespace tetrefine::io {

using RangeBody = std::function<void(std::size_t begin, std::size_t end)>;

/// Calls the body, in parallel, on the pieces of [0, count) that start at multiples of `step`.
void for_each_range(std::size_t count, std::size_t step, const RangeBody& body);

/// If the caller runs in a task of oneTBB that gets cancelled, so would the parallel loops within
/// the work, and they would return with no sign that they are part done. This shields them.
void run_uncancelled(const std::function<void()>& work);

/// How many threads a parallel loop can have.
[[nodiscard]] std::size_t count_threads();

}  // namespace tetrefine::io
