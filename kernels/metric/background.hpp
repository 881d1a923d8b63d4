#pragma once

// A mesh as it was. A vertex that is made or moved takes its fields and its metric from such a
// copy, so that they do not blur or drift however often it changes.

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
  /// As in `Facet`.
  Byte padding[7] = {};
};

/// For each of some places, the background's cell that holds it, and the weights that give it.
struct Anchors {
  Buffer<Index> cells;
  VertexRows rows;
};

/// While it lives, the mesh's vertices must keep their numbers.
class Background {
 public:
  /// The mesh must have no gaps.
  explicit Background(DeviceMesh& mesh);

  [[nodiscard]] DeviceMesh& mesh() { return *start_; }
  /// Its cells, which stay in memory while the result does.
  [[nodiscard]] CellShapes shapes() const;

  [[nodiscard]] Anchors locate(Span<const Place> places);
  /// Those of the mesh's vertices. An unused one has no cell.
  [[nodiscard]] Anchors locate_vertices();

  /// Notes the cells of vertices that are about to be made or moved, which makes them `count`.
  void follow(Span<const Index> vertices, Span<const Index> cells, size_t count);

 private:
  DeviceMesh& mesh_;
  std::shared_ptr<DeviceMesh> start_;
  Flatness flatness_;
  /// For each vertex of the mesh.
  Buffer<Index> cells_;
  /// These are made when a walk is first lost. The pieces are by `DeviceMesh::starting_cells`,
  /// which a copy without them has begun with.
  std::optional<BoxTree> tree_;
  Buffer<Index> pieces_;
};

}  // namespace tetrefine::BACKEND
