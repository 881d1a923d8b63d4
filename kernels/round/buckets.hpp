#pragma once

#include "kernels/parallel/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

/// Where a bucket's cells are, and how much its operation wants it.
struct BucketRange {
  Word start;
  /// 0 for a candidate that withdrew.
  Index size;
  /// The entries after the cells: their neighbours, or `no_index`. The bucket does not claim those,
  /// but it cannot win together with a bucket that does.
  Index ring_size;
  /// Decides between buckets of one size. Only the low `merit_bits` may be set.
  Index merit;
};

inline constexpr int merit_bits = 10;

struct BucketsView {
  Span<const BucketRange> ranges;
  Span<Index> cells;
  /// Whether a bucket has enough cells to occupy a team.
  bool are_wide = false;

  [[nodiscard]] HOST_DEVICE size_t size() const { return ranges.size(); }

  DEVICE Span<Index> operator[](Index bucket) const {
    const BucketRange range = ranges[bucket];
    return cells.subspan(range.start, range.size);
  }

  [[nodiscard]] DEVICE Span<const Index> ring(Index bucket) const {
    const BucketRange range = ranges[bucket];
    return cells.subspan(range.start + range.size, range.ring_size);
  }
};

/// For each candidate change, the distinct cells that it would replace.
struct Buckets {
  Buffer<BucketRange> ranges;
  Buffer<Index> cells;
  bool are_wide = false;

  [[nodiscard]] size_t size() const { return ranges.size(); }
  [[nodiscard]] BucketsView view() { return {ranges.view(), cells.span(), are_wide}; }
};

}  // namespace tetrefine::BACKEND
