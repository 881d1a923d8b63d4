#pragma once

#include "kernels/round/edit_stored.hpp"

namespace tetrefine::BACKEND {

/// The edges of the stored triangles and lines, when all the cells' edges are split at once.
class StoredEdges {
 public:
  StoredEdges(DeviceMesh& mesh, Span<const Simplex> cell_edges);

  /// Triangles become four and lines two, where `vertices` are the middles of the cells' edges.
  /// An edge that no cell has stays whole.
  [[nodiscard]] StoredChange quarter(Span<const Index> vertices) const;

 private:
  DeviceMesh& mesh_;
  SimplexTable table_;
  /// For each entry of the table, its position among the cells' edges, or `no_index`.
  Buffer<Index> to_cell_edge_;
};

}  // namespace tetrefine::BACKEND
