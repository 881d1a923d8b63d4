#pragma once

#include "kernels/parallel/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

/// Where a bucket's cells are, and how much its operation wants it.
struct alignas(16) BucketRange {
  Word start;
  /// 0 for a candidate that withdrew.
  Index size;
  /// Decides between buckets of one size. Only the low `merit_bits` may be set.
  Index merit;
};

inline constexpr int merit_bits = 12;

struct BucketsView {
  Span<const BucketRange> ranges;
  Span<Index> cells;

  [[nodiscard]] HOST_DEVICE size_t size() const { return ranges.size(); }

  DEVICE Span<Index> operator[](Index bucket) const {
    const BucketRange range = ranges[bucket];
    return cells.subspan(range.start, range.size);
  }
};

/// For each candidate change, the distinct cells that it would replace.
struct Buckets {
  Buffer<BucketRange> ranges;
  Buffer<Index> cells;

  [[nodiscard]] size_t size() const { return ranges.size(); }
  [[nodiscard]] BucketsView view() { return {ranges.view(), cells.span()}; }
};

}  // namespace tetrefine::BACKEND
