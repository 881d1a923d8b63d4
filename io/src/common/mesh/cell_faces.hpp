#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

/// One of the four sides of a cell. They lie opposite its corners 3, 2, 0 and 1.
struct CellFace {
  /// Ascending.
  std::array<Index, 3> corners;
  Index cell;
  unsigned side;
};

/// The nodes of a triangle. The last three are `no_index` in a first-order mesh.
using TriangleNodes = std::array<Index, 6>;

/// The face as a triangle whose normal points out of its cell.
[[nodiscard]] TriangleNodes outward_nodes(const MeshData& mesh, Index cell, unsigned side);

/// Whether two listings of one triangle or quadrangle have the same normal.
[[nodiscard]] bool turn_alike(const Index* first, const Index* second, std::size_t corners = 3);

/// The sides of the cells, sorted so that those which coincide stand together.
class CellFaces {
 public:
  using Sides = std::span<const CellFace>;

  /// Takes only the faces whose corners are all chosen.
  CellFaces(const MeshData& mesh, const std::vector<bool>& is_chosen);

  /// The sides with these three corners: one on the boundary, two inside.
  [[nodiscard]] Sides with(const Index* corners) const;

  /// Calls `visit(sides)` once for each face.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (auto first = faces_.begin(), last = first; first != faces_.end(); first = last) {
      while (last != faces_.end() && last->corners == first->corners) ++last;
      visit(Sides(first, last));
    }
  }

 private:
  std::vector<CellFace> faces_;
};

}  // namespace tetrefine::io
