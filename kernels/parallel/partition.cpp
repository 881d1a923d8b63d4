#include "kernels/parallel/partition.hpp"

#include "kernels/parallel/reduce.hpp"

namespace tetrefine::BACKEND {
namespace {

struct IntegerRange {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = std::numeric_limits<std::int64_t>::min();

  DEVICE void add(const IntegerRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

}  // namespace

Partition partition_by_key(Device& device, Buffer<Index> keys, size_t key_count) {
  Buffer<Index> items = sequence(device, keys.size());
  sort_by_key(device, keys, items, key_count == 0 ? 0 : bit_width(key_count - 1));
  // A bucket starts where the neighbouring keys straddle its own. Each bucket looks for that
  // place itself, so that a long stretch of empty ones is not left to one thread.
  const Span<const Index> sorted = keys.view();
  Buffer<Index> offsets =
      tabulate<Index>(device, "bucket offsets", key_count + 1, [=] DEVICE(Index key) {
        return partition_point(sorted.size(), [&](size_t i) { return sorted[i] < key; });
      });
  return {std::move(items), std::move(offsets)};
}

Runs group_into_runs(Device& device, Buffer<Index>& keys, Buffer<Index> items, size_t key_count) {
  sort_by_key(device, keys, items, bit_width(key_count));
  return find_runs(device, keys.view(), std::move(items), key_count);
}

Runs find_runs(Device& device, Span<const Index> sorted, Buffer<Index> items, size_t key_count) {
  const auto ends_run = [=] DEVICE(Index i) -> bool {
    return sorted[i] != key_count && (i + 1 == sorted.size() || sorted[i + 1] != sorted[i]);
  };
  // The runs that end before an item give the number of its own.
  Offsets<Index> ended = lay_out<Index>(device, "find runs", sorted.size(), ends_run);

  Buffer<Index> offsets(device, size_t{ended.total} + 1);
  const Span<Index> starts = offsets.span();
  const Span<const Index> item_to_run = ended.starts.view();
  for_each(device, "run offsets", sorted.size() + 1, [=] DEVICE(Index i) {
    if (i == 0 || item_to_run[i] != item_to_run[i - 1]) starts[item_to_run[i]] = i;
  });
  const size_t kept = offsets.read(ended.total);
  items.resize(kept);
  ended.starts.resize(kept);
  return {std::move(items), std::move(ended.starts), std::move(offsets)};
}

Groups group_by_value(Device& device, Span<const std::int64_t> keys) {
  const auto range = reduce<IntegerRange>(device, "key range", keys.size(), [=] DEVICE(Index i) {
    return IntegerRange{keys[i], keys[i]};
  });
  // Counted from the least, they have the fewest bits to sort.
  const auto least = static_cast<Word>(range.least);
  Buffer<Word> shifted = tabulate<Word>(device, "shift keys", keys.size(), [=] DEVICE(Index i) {
    return static_cast<Word>(keys[i]) - least;
  });
  Buffer<Index> items = sequence(device, keys.size());
  sort_by_key(device, shifted, items, bit_width(static_cast<Word>(range.most) - least));
  const Span<const Word> sorted = shifted.view();
  Buffer<Index> offsets = select(device, "find groups", keys.size() + 1, [=] DEVICE(Index i) {
    return i == 0 || i == sorted.size() || sorted[i] != sorted[i - 1];
  });
  const Span<const Index> starts = offsets.view();
  return {tabulate<std::int64_t>(
              device, "find groups", starts.size() - 1,
              [=] DEVICE(Index k) { return static_cast<std::int64_t>(sorted[starts[k]] + least); }),
          std::move(items), std::move(offsets)};
}

}  // namespace tetrefine::BACKEND
