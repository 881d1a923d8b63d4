#pragma once

// The cells of a mesh that is only read from. They are neither linked nor tested, so they may have
// any shape and order, and be flat, inverted or tangled, as those of a rounded result are.

#include "kernels/mesh/vertex_rows.hpp"
#include "kernels/search/box_tree.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

/// Cells of one kind, on the host. All their nodes exist.
struct SoupBlock {
  CellShape shape;
  size_t nodes_per_cell;
  const std::vector<Index>& nodes;
};

/// One of the straight tetrahedra that a cell is divided into.
struct SoupPiece {
  /// Counted through all the blocks.
  Index cell;
  /// Where the cell's nodes start.
  Index first_node;
  Byte node_count;
  Byte corner_count;
  /// Positions among the cell's nodes.
  Byte corners[4];
};

/// The nearest place in the cells to each of some points.
struct SoupPlaces {
  /// Its weights on the nodes.
  VertexRows rows;
  Buffer<Index> cells;
  Buffer<double> distances;
  /// The longest edge of its piece.
  Buffer<double> sizes;
};

class CellSoup {
 public:
  /// `rounding` is how far the points may be from where they belong.
  CellSoup(Device& device, Span<const Point> points, const std::vector<SoupBlock>& blocks,
           double rounding);

  /// Where bodies touch, each query takes the one that is nearer to its entry of `sides`, if given.
  [[nodiscard]] SoupPlaces find(Span<const Point> queries, Span<const Point> sides = {}) const;

 private:
  Device& device_;
  Span<const Point> points_;
  double rounding_;
  Index row_width_ = 4;
  Buffer<Index> nodes_;
  Buffer<SoupPiece> pieces_;
  BoxTree tree_;
};

}  // namespace tetrefine::BACKEND
