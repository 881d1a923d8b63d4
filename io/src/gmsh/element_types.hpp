#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io::gmsh {

struct ElementType {
  std::int32_t code = 0;
  int dimension = 0;
  std::size_t node_count = 0;
  /// Empty for a point, line, triangle or tetrahedron.
  std::string_view other_shape;
};

/// Null for a code that is not known.
[[nodiscard]] const ElementType* find_element_type(std::int32_t code);

/// The point, line, triangle or tetrahedron that the mesh has in that dimension.
[[nodiscard]] const ElementType& simplex_type(const MeshData& mesh, int dimension);

/// Changes the nodes from Gmsh's order to VTK's, or back.
void swap_node_order(const ElementType& type, std::span<Index> nodes);

}  // namespace tetrefine::io::gmsh
