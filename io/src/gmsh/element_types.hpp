#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/mesh/shapes.hpp"

namespace tetrefine::io::gmsh {

struct ElementType {
  std::int32_t code = 0;
  /// Nothing for a point.
  std::optional<CellShape> shape;
  std::size_t node_count = 0;
  NodeOrder order;
};

/// Null for a code that is not known.
[[nodiscard]] const ElementType* find_element_type(std::int32_t code);

[[nodiscard]] const ElementType& type_of(const MeshData& mesh, int block);

}  // namespace tetrefine::io::gmsh
