#pragma once

#include "kernels/topology/simplex_table.hpp"

namespace tetrefine::BACKEND {

/// What no step changes: frozen elements, and the faces and edges against other cells.
struct FrozenView {
  /// It may end before the vertices do.
  Span<const Byte> vertices;
  /// The edges and the faces.
  SimplexTableView simplices;

  [[nodiscard]] HOST_DEVICE bool empty() const { return vertices.empty(); }
  [[nodiscard]] DEVICE bool has(Index vertex) const {
    return vertex < vertices.size() && vertices[vertex] != 0;
  }
  /// An edge, a face or a cell, which is frozen if its faces are.
  [[nodiscard]] DEVICE bool has(const Simplex& simplex) const {
    return has(simplex[0]) && has(simplex[1]) && is_listed(simplex);
  }

 private:
  [[nodiscard]] DEVICE OUT_OF_LINE bool is_listed(Simplex simplex) const {
    if (simplex[3] == no_index) return simplices.contains(sorted(simplex));
    for (int face = 0; face < 4; ++face) {
      if (!simplices.contains(subsimplex(simplex, corners_of_face(face)))) return false;
    }
    return true;
  }
};

struct Frozen {
  Buffer<Byte> vertices;
  SimplexTable simplices;

  [[nodiscard]] FrozenView view() const { return {vertices.view(), simplices.view()}; }
};

}  // namespace tetrefine::BACKEND
