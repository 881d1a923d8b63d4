#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "common/mesh/cell_faces.hpp"
#include "common/mesh/shapes.hpp"

/// The faces and edges of elements of any shape, counted as Abaqus does.
namespace tetrefine::io {

/// A line, triangle or quadrangle that is a part of an element, and has its order.
struct FaceNodes {
  CellShape shape = CellShape::triangle;
  std::size_t size = 0;
  std::array<Index, 9> nodes{};

  [[nodiscard]] std::span<const Index> all() const { return std::span(nodes).first(size); }
  [[nodiscard]] std::span<const Index> corners() const {
    return all().first(facts_of(shape).corners);
  }
};

/// The corners ascending, and padded with `no_index`.
using FaceKey = std::array<Index, 4>;
[[nodiscard]] FaceKey key_of(std::span<const Index> corners);

/// Of a solid.
[[nodiscard]] unsigned face_count(CellShape shape);

/// A face of a solid: S1 is side 0.
struct Side {
  int block;
  Index cell;
  unsigned side;
};

/// The normal points out of the solid. That takes no volume, except in the mesh's tetrahedra.
[[nodiscard]] FaceNodes outward_face(const MeshData& mesh, const Side& side);
[[nodiscard]] FaceNodes shell_side(const MeshData& mesh, int block, Index shell, bool is_top);
/// The edge from that corner to the next.
[[nodiscard]] FaceNodes shell_edge(const MeshData& mesh, int block, Index shell, unsigned corner);

/// The faces of the tetrahedra and of the other solids.
class SolidFaces {
 public:
  struct Entry {
    FaceKey key;
    Side side;
  };

  /// Takes only the faces whose corners are all chosen.
  SolidFaces(const MeshData& mesh, const std::vector<bool>& is_chosen);

  [[nodiscard]] const CellFaces& of_cells() const { return cells_; }
  /// One on the boundary, two inside.
  [[nodiscard]] std::vector<Side> with(std::span<const Index> corners) const;
  /// Those of the other solids that have this lowest corner.
  [[nodiscard]] std::span<const Entry> others_from(Index vertex) const;

 private:
  CellFaces cells_;
  std::vector<Entry> others_;
};

}  // namespace tetrefine::io
