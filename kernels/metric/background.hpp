#pragma once

// The mesh as an adaptation found it. A vertex that is made or moved takes its fields and its
// metric from there, so that they do not blur or drift however often it changes.

#include <optional>

#include "kernels/constraints/flatness.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {

/// Where a vertex is to be.
struct Place {
  Point position;
  /// A vertex nearby, and a cell of it that has or touches the position.
  Index vertex;
  Index cell;
  bool is_on_surface;
};

/// For each of some places, the background's cell that holds it, and the weights that give it.
struct Anchors {
  Buffer<Index> cells;
  VertexRows rows;
};

/// While it lives, the mesh's vertices must keep their numbers, and change only through `change`.
class Background {
 public:
  /// The mesh must be compact, and have a journal.
  explicit Background(DeviceMesh& mesh);

  [[nodiscard]] DeviceMesh& mesh() { return start_; }
  [[nodiscard]] const Flatness& flatness() const { return flatness_; }

  [[nodiscard]] Anchors locate(Span<const Place> places);
  /// The anchors of the mesh's vertices. An unused one has no cell.
  [[nodiscard]] Span<const Index> cells() const { return cells_.view(); }
  [[nodiscard]] RowsView rows() const { return mesh_.journal->vertex_changes.back().rows.view(); }

  /// For the commit that puts `vertices` there. Those past the mesh's last are appended.
  [[nodiscard]] VertexChange change(Buffer<Index> vertices, Anchors anchors, size_t appended);

 private:
  void search_tree(Span<const Place> places, Span<const Index> lost, Span<Index> cells);

  DeviceMesh& mesh_;
  DeviceMesh start_;
  Flatness flatness_;
  Buffer<Index> cells_;
  /// Both are made when a walk is first lost.
  std::optional<BoxTree> tree_;
  Buffer<Index> pieces_;
};

}  // namespace tetrefine::BACKEND
