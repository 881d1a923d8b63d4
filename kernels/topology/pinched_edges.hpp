#pragma once

// Where parts of a mesh touch along an edge, its cells form several fans, and a walk round the
// edge finds only one. Such edges are rare, so all their cells are simply listed.

#include "kernels/device/buffer.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

struct PinchedEdgesView {
  /// For each listed cell, its edge as two packed vertices. Ascending.
  Span<const Word> edges;
  Span<const Index> cells;

  /// All the cells round the edge if it is pinched, and otherwise none.
  [[nodiscard]] DEVICE Span<const Index> cells_round(const Simplex& edge) const {
    if (edges.empty()) return {};
    const Word key = pack(edge[0], edge[1]);
    const size_t first = partition_point(edges.size(), [&](size_t i) { return edges[i] < key; });
    const size_t last = partition_point(edges.size(), [&](size_t i) { return edges[i] <= key; });
    return cells.subspan(first, last - first);
  }
};

struct PinchedEdges {
  Buffer<Word> edges;
  Buffer<Index> cells;

  [[nodiscard]] PinchedEdgesView view() const { return {edges.view(), cells.view()}; }
};

[[nodiscard]] PinchedEdges find_pinched_edges(Device& device, Span<const Cell> cells,
                                              size_t vertex_count);

}  // namespace tetrefine::BACKEND
