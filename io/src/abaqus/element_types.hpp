#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "common/mesh/shapes.hpp"

namespace tetrefine::io::abaqus {

struct ElementType {
  CellShape shape = CellShape::tetrahedron;
  std::size_t nodes = 0;
  /// A solid in two dimensions, whose faces are its edges.
  bool is_plane = false;
};

/// The shape of a type such as `C3D10MH`, in capitals. Masses, springs and the like have none.
[[nodiscard]] std::optional<ElementType> find_element_type(std::string_view name);

struct PlainType {
  std::string_view name;
  CellShape shape;
  std::size_t node_count;
  NodeOrder order;
};

/// The plainest type of each shape and node count. Its variants list their nodes alike.
inline constexpr auto plain_types = std::to_array<PlainType>({
    {"T3D2", CellShape::line, 2},
    {"T3D3", CellShape::line, 3, {CellShape::line, "0 01 1"}},
    {"S3", CellShape::triangle, 3},
    {"STRI65", CellShape::triangle, 6},
    {"S4", CellShape::quadrangle, 4},
    {"S8R", CellShape::quadrangle, 8},
    {"S9R5", CellShape::quadrangle, 9},
    {"C3D4", CellShape::tetrahedron, 4},
    {"C3D10", CellShape::tetrahedron, 10},
    {"C3D5", CellShape::pyramid, 5},
    {"C3D6", CellShape::prism, 6, prism_by_layers},
    {"C3D15", CellShape::prism, 15, prism_by_layers},
    {"C3D8", CellShape::hexahedron, 8},
    {"C3D20", CellShape::hexahedron, 20},
    {"C3D27",
     CellShape::hexahedron,
     27,
     {CellShape::hexahedron,
      "0 1 2 3 4 5 6 7 01 12 23 03 45 56 67 47 04 15 26 37 "
      "01234567 0123 4567 0145 1256 2367 0347"}},
});

[[nodiscard]] const PlainType& plain_type_like(const ElementType& type);

/// The type that solves the same problem at the other order, or nothing if none is known.
[[nodiscard]] std::string_view type_of_other_order(std::string_view name);

}  // namespace tetrefine::io::abaqus
