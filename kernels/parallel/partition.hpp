#pragma once

// Items grouped by an integer key: points by cell, cells by region or by parent.

#include "kernels/device/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

/// One bucket for every possible key, empty or not.
struct Partition {
  /// The items in order of key, and within a key in their given order.
  Buffer<Index> items;
  /// Bucket `k` is the items from `offsets[k]` up to `offsets[k + 1]`.
  Buffer<Index> offsets;
};

/// Groups the positions of `keys`, which must be under `key_count`.
[[nodiscard]] Partition partition_by_key(Device& device, Buffer<Index> keys, size_t key_count);

/// One bucket for each key that occurs, so that the cost does not depend on the keys' range.
struct Runs {
  Buffer<Index> items;
  /// The bucket of each of `items`.
  Buffer<Index> item_to_run;
  /// Bucket `k` is the items from `offsets[k]` up to `offsets[k + 1]`.
  Buffer<Index> offsets;

  [[nodiscard]] size_t size() const { return offsets.size() - 1; }
};

/// Groups `items` by their `keys`, which it sorts. Those whose key is `key_count` are dropped.
[[nodiscard]] Runs group_into_runs(Device& device, Buffer<Index>& keys, Buffer<Index> items,
                                   size_t key_count);

/// The same, where equal keys are next to each other already, and any to be dropped come last.
[[nodiscard]] Runs find_runs(Device& device, Span<const Index> sorted, Buffer<Index> items,
                             size_t key_count);

/// Like `Runs`, for keys of any value.
struct Groups {
  /// The key of each group, ascending.
  Buffer<std::int64_t> keys;
  Buffer<Index> items;
  Buffer<Index> offsets;
};

/// Groups the positions of `keys`.
[[nodiscard]] Groups group_by_value(Device& device, Span<const std::int64_t> keys);

}  // namespace tetrefine::BACKEND
