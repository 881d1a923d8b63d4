#pragma once

#include <array>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io::su2 {

struct ElementType {
  int code;
  CellShape shape;
  std::size_t node_count;
};

/// The codes and the orders of nodes are VTK's.
inline constexpr auto element_types = std::to_array<ElementType>({
    {3, CellShape::line, 2},
    {5, CellShape::triangle, 3},
    {9, CellShape::quadrangle, 4},
    {10, CellShape::tetrahedron, 4},
    {12, CellShape::hexahedron, 8},
    {13, CellShape::prism, 6},
    {14, CellShape::pyramid, 5},
});

}  // namespace tetrefine::io::su2
