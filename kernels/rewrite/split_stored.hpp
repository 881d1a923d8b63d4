#pragma once

#include "kernels/rewrite/split.hpp"
#include "kernels/round/edit_stored.hpp"

namespace tetrefine::BACKEND {

/// The splits that won a round, and the vertex that each puts in.
struct WinningSplits {
  /// One for each candidate. A cloud has none.
  Span<const Split> splits;
  BucketsView buckets;
  Span<const Index> winners;
  Span<const Index> vertices;
};

/// The children of a triangle or line, where `vertex_in(part)` gives the new vertex in an edge or a
/// face, or `no_index`. A face is in one bucket, but a stray can have several edges split at once.
template <class VertexIn>
DEVICE StoredEdit split_simplex(const Simplex& parent, VertexIn vertex_in) {
  StoredEdit edit{{parent}};
  for (int i = 0; i < edit.count;) {
    const Simplex whole = edit.simplices[i];
    const auto [corners, vertex] = find_pivot(whole, vertex_in);
    if (vertex == no_index) {
      ++i;
      continue;
    }
    const int added = count_bits(corners) - 1;
    for (int k = edit.count - 1; k > i; --k) edit.simplices[k + added] = edit.simplices[k];
    edit.count += added;
    // From the last corner down, so that the halves of a line stay in its order.
    for (int corner = 2, k = i; corner >= 0; --corner) {
      if (has_bit(corners, corner)) edit.simplices[k++] = whole.with(corner, vertex);
    }
  }
  return edit;
}

[[nodiscard]] inline StoredChange split_stored(DeviceMesh& mesh, const WinningSplits& won) {
  return edit_stored(
      mesh, won.buckets, won.winners,
      [=] DEVICE(Index winner) -> Simplex { return won.splits[won.winners[winner]].support; },
      [=] DEVICE(const Simplex& simplex, const SimplexTableView& supports) -> StoredEdit {
        return split_simplex(simplex, [&](const Simplex& part) {
          const Index winner = supports.find(part);
          return winner == no_index ? no_index : won.vertices[winner];
        });
      });
}

}  // namespace tetrefine::BACKEND
