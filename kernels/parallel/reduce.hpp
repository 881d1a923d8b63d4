#pragma once

// Reductions in a fixed order: a tree of short serial sums, whose shape depends on the lengths
// alone. Floating-point results are therefore the same on every run and back end, which those of
// CUB and oneTBB are not.
//
// A total is a type whose default value is empty, and whose `add` takes another in.

#include <algorithm>
#include <limits>

#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine::BACKEND {

/// The count, sum, least and greatest of some values.
struct Tally {
  size_t count = 0;
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  [[nodiscard]] HOST_DEVICE static Tally of(double value) { return {1, value, value, value}; }

  HOST_DEVICE void add(const Tally& other) {
    count += other.count;
    sum += other.sum;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }

  [[nodiscard]] Summary summary() const {
    return count == 0 ? Summary{} : Summary{count, sum, min, max};
  }
};

inline constexpr Index reduction_fan_in = 32;

template <class Total>
struct ReadTotal {
  Span<const Total> totals;
  DEVICE Total operator()(Index i) const { return totals[i]; }
};

template <class Total, class Function>
DEVICE Total reduce_serially(size_t begin, size_t end, const Function& total_of, size_t step = 1) {
  Total total{};
  NO_UNROLL
  for (size_t i = begin; i < end; i += step) total.add(total_of(static_cast<Index>(i)));
  return total;
}

/// The total of `total_of(i)` over each `i` under `count`.
template <class Total, class Function>
[[nodiscard]] Total reduce(Device& device, const char* name, size_t count, Function total_of) {
  if (count == 0) return {};
  // The chunks of a tile interleave, so that neighbouring threads read neighbouring items.
  const size_t chunks = (count + reduction_fan_in - 1) / reduction_fan_in;
  const Buffer<Total> partial = tabulate<Total>(device, name, chunks, [=] DEVICE(Index chunk) {
    constexpr size_t tile_chunks = 16;
    const size_t first = chunk - chunk % tile_chunks;
    const size_t last = std::min(chunks, first + tile_chunks);
    return reduce_serially<Total>(first * reduction_fan_in + chunk - first,
                                  std::min(count, last * reduction_fan_in), total_of, last - first);
  });
  if (chunks == 1) return partial.read(0);
  return reduce<Total>(device, name, chunks, ReadTotal<Total>{partial.view()});
}

/// For each bucket, the total of `total_of(i)` from `offsets[bucket]` up to the next offset.
template <class Total, class Function>
[[nodiscard]] Buffer<Total> reduce_buckets(Device& device, const char* name,
                                           Span<const Index> offsets, Function total_of) {
  const size_t buckets = offsets.size() - 1;
  const Offsets<Index> chunks = lay_out<Index>(device, name, buckets, [=] DEVICE(Index bucket) {
    const Index size = offsets[bucket + 1] - offsets[bucket];
    return size == 0 ? 1 : (size + reduction_fan_in - 1) / reduction_fan_in;
  });
  const Span<const Index> first_chunk = chunks.starts.view();
  Buffer<Total> partial = tabulate<Total>(device, name, chunks.total, [=] DEVICE(Index chunk) {
    const size_t bucket =
        partition_point(buckets, [&](size_t b) { return first_chunk[b + 1] <= chunk; });
    const size_t begin = offsets[bucket] + size_t{chunk - first_chunk[bucket]} * reduction_fan_in;
    const size_t end = std::min<size_t>(offsets[bucket + 1], begin + reduction_fan_in);
    return reduce_serially<Total>(begin, end, total_of);
  });
  if (chunks.total == buckets) return partial;
  return reduce_buckets<Total>(device, name, first_chunk, ReadTotal<Total>{partial.view()});
}

}  // namespace tetrefine::BACKEND
