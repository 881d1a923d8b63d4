#pragma once

// The nodes on the edges of a second-order mesh. Cells hold only their corners, so every
// operation sees a first-order mesh, in which the middle of an edge happens to be a given vertex.

#include "kernels/topology/simplex_table.hpp"

namespace tetrefine::BACKEND {

struct EdgeNodesView {
  SimplexTableView edges;
  Span<const Index> nodes;

  [[nodiscard]] HOST_DEVICE bool empty() const { return nodes.empty(); }
  [[nodiscard]] DEVICE Index node_on(const Simplex& edge) const { return nodes[edges.find(edge)]; }
};

/// Empty for a first-order mesh.
struct EdgeNodes {
  SimplexTable edges;
  Buffer<Index> nodes;
  /// Edges that have been split, whose children have no nodes yet.
  Buffer<Simplex> split_edges;

  [[nodiscard]] bool empty() const { return nodes.empty(); }
  [[nodiscard]] EdgeNodesView view() const { return {edges.view(), nodes.view()}; }
};

}  // namespace tetrefine::BACKEND
