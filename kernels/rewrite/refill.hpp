#pragma once

// The rewrite of a bucket into any other cells on the vertices that the mesh has. Faces are matched
// by search, which suits buckets of a few dozen cells.

#include "kernels/round/commit.hpp"

namespace tetrefine::BACKEND {

struct NewCell {
  Simplex vertices;
  /// The old cell whose values it starts from.
  Index source;
  Index winner = no_index;
};

/// The new cells of the winners, whose buckets have rings.
struct Fillings {
  BucketsView buckets;
  Span<const Index> winners;
  /// For each winner, packed: the old cells before it, and the new cells before it.
  Offsets<Word> offsets;
  Buffer<NewCell> cells;
};

/// `fill(winner, cells)` writes the `count_of(winner)` new cells.
template <class Count, class Fill>
[[nodiscard]] Fillings make_fillings(Device& device, BucketsView buckets, Span<const Index> winners,
                                     Count count_of, Fill fill) {
  Offsets<Word> offsets =
      lay_out<Word>(device, "count cells", winners.size(), [=] DEVICE(Index winner) {
        return pack(buckets.ranges[winners[winner]].size, count_of(winner));
      });
  Buffer<NewCell> result(device, low_half(offsets.total));
  const Span<const Word> starts = offsets.starts.view();
  const Span<NewCell> cells = result.span();
  for_each(device, "fill buckets", winners.size(), [=] DEVICE(Index winner) {
    NewCell* first = cells.data() + low_half(starts[winner]);
    fill(winner, first);
    for (Index k = 0; k < count_of(winner); ++k) first[k].winner = winner;
  });
  return {buckets, winners, std::move(offsets), std::move(result)};
}

/// Returns the slot of each new cell.
Buffer<Index> refill(DeviceMesh& mesh, const Fillings& fillings, StoredChange stored,
                     VertexEdit vertices = {});

}  // namespace tetrefine::BACKEND
