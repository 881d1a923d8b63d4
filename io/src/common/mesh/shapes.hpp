#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "tetrefine/mesh_data.hpp"

/// The shapes of elements, and the orders of their nodes.
///
/// A node is spelled as the corners that it lies between: "0 1 01" is a line with its middle last.
/// Corners have the numbers that Gmsh, Medit and Abaqus agree on, from 0.
namespace tetrefine::io {

/// A small number for each node of an element.
using PerNode = std::array<std::uint8_t, 27>;

/// Bit i stands for corner i.
constexpr PerNode corner_sets(std::string_view spelled) {
  PerNode sets{};
  std::size_t node = 0;
  for (const char c : spelled) {
    if (c == ' ') {
      ++node;
    } else {
      sets.at(node) |= static_cast<std::uint8_t>(1U << (c - '0'));
    }
  }
  return sets;
}

struct ShapeFacts {
  std::string_view noun;
  int dimension;
  /// Its node counts: the corners, those and the edges' nodes, and all.
  std::size_t corners, with_edges, with_faces;
  /// In VTK's order, in which a prism is the mirror image of the other formats'.
  PerNode nodes;

  [[nodiscard]] constexpr bool is_simplex() const {
    return corners == static_cast<std::size_t>(dimension) + 1;
  }
  /// Whether so many nodes make it of first or second order.
  [[nodiscard]] constexpr bool can_have(std::size_t count) const {
    return count == corners || count == with_edges || count == with_faces;
  }
  /// The place of the node between these corners; past the end if there is none.
  [[nodiscard]] constexpr std::size_t place_of(unsigned set) const {
    return static_cast<std::size_t>(std::ranges::find(nodes, set) - nodes.begin());
  }
};

/// In the order of `CellShape`.
inline constexpr auto shape_facts = std::to_array<ShapeFacts>({
    {"line", 1, 2, 3, 3, corner_sets("0 1 01")},
    {"triangle", 2, 3, 6, 6, corner_sets("0 1 2 01 12 02")},
    {"quadrangle", 2, 4, 8, 9, corner_sets("0 1 2 3 01 12 23 03 0123")},
    {"tetrahedron", 3, 4, 10, 10, corner_sets("0 1 2 3 01 12 02 03 13 23")},
    {"pyramid", 3, 5, 13, 14, corner_sets("0 1 2 3 4 01 12 23 03 04 14 24 34 0123")},
    {"prism", 3, 6, 15, 18, corner_sets("0 2 1 3 5 4 02 12 01 35 45 34 03 25 14 0235 1245 0134")},
    {"hexahedron", 3, 8, 20, 27,
     corner_sets("0 1 2 3 4 5 6 7 01 12 23 03 45 56 67 47 04 15 26 37 "
                 "0347 1256 0145 2367 0123 4567 01234567")},
});

constexpr const ShapeFacts& facts_of(CellShape shape) {
  return shape_facts[static_cast<std::size_t>(shape)];
}

constexpr CellShape simplex_shape(int dimension) {
  return dimension == 3   ? CellShape::tetrahedron
         : dimension == 2 ? CellShape::triangle
                          : CellShape::line;
}

/// A format's order for the nodes of one shape. Elements with fewer nodes have the first ones.
class NodeOrder {
 public:
  /// VTK's.
  constexpr NodeOrder() = default;
  constexpr NodeOrder(CellShape shape, std::string_view spelled)
      : places_(corner_sets(spelled)), shape_(shape), differs_(true) {
    for (auto& place : places_) place = static_cast<std::uint8_t>(facts_of(shape).place_of(place));
  }

  /// Where the node in that column of the file stands in a mesh.
  [[nodiscard]] std::size_t place(std::size_t column) const {
    return differs_ ? places_[column] : column;
  }
  /// Of an element of higher order, only the corners are put right.
  void to_mesh(std::span<Index> nodes) const {
    if (!differs_) return;
    if (!facts_of(shape_).can_have(nodes.size())) nodes = nodes.first(facts_of(shape_).corners);
    std::array<Index, std::tuple_size_v<PerNode>> listed;
    std::ranges::copy(nodes, listed.begin());
    for (std::size_t i = 0; i < nodes.size(); ++i) nodes[places_[i]] = listed[i];
  }

 private:
  PerNode places_{};
  CellShape shape_ = CellShape::line;
  bool differs_ = false;
};

/// Medit's and Abaqus's.
inline constexpr NodeOrder prism_by_layers{CellShape::prism,
                                           "0 1 2 3 4 5 01 12 02 34 45 35 03 14 25 0134 1245 0235"};

}  // namespace tetrefine::io
