#pragma once

#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

inline constexpr int merit_bits = 10;

/// Where a bucket's cells are, and how much its operation wants it.
struct alignas(16) BucketRange {
  Word start : 64 - merit_bits;
  /// Decides between buckets of one size; but see `BucketsView::go_by_merit`.
  Word merit : merit_bits;
  /// 0 for a candidate that withdrew.
  Index size;
  /// The entries after the cells: their neighbours, or `no_index`. The bucket does not claim those,
  /// but it cannot win together with a bucket that does.
  Index ring_size;
};

struct BucketsView {
  Span<const BucketRange> ranges;
  Span<Index> cells;
  /// Whether a bucket has enough cells to occupy a team.
  bool are_wide = false;
  /// A distinct number for each bucket, which decides between equals. If empty, positions do.
  Span<const Index> keys;
  /// Whether a loser would be dear to propose again, or will not be. Then it gets further passes.
  bool are_dear = false;
  /// Whether merit comes before size.
  bool go_by_merit = false;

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
  Buffer<Index> keys;
  bool are_dear = false;
  bool go_by_merit = false;

  [[nodiscard]] size_t size() const { return ranges.size(); }
  [[nodiscard]] BucketsView view() {
    return {ranges.view(), cells.span(), are_wide, keys.view(), are_dear, go_by_merit};
  }
};

/// Buckets that are born in order, and so need no sorting: count, lay out, and fill in.
class BucketLayout {
 public:
  struct Writer {
    Span<const Word> starts;
    Span<BucketRange> ranges;
    Span<Index> cells;

    [[nodiscard]] DEVICE Index* cells_of(Index bucket) const {
      return cells.data() + starts[bucket];
    }

    /// The rest of its entries are its ring.
    DEVICE void set(Index bucket, Index size, Index merit) const {
      const auto entries = static_cast<Index>(starts[bucket + 1] - starts[bucket]);
      ranges[bucket] = {starts[bucket], merit, size, entries - size};
    }
  };

  template <class Entries>
  BucketLayout(Device& device, size_t count, Entries entries_of)
      : offsets_(lay_out<Word>(device, "bucket sizes", count, entries_of)),
        buckets_{{device, count}, {device, offsets_.total}} {}

  [[nodiscard]] Writer writer() {
    return {offsets_.starts.view(), buckets_.ranges.span(), buckets_.cells.span()};
  }

  [[nodiscard]] Buckets take(bool are_wide = false) {
    buckets_.are_wide = are_wide;
    return std::move(buckets_);
  }

 private:
  Offsets<Word> offsets_;
  Buckets buckets_;
};

}  // namespace tetrefine::BACKEND
