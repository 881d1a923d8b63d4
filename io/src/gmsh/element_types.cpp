#include "gmsh/element_types.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tetrefine::io::gmsh {
namespace {

constexpr std::int32_t second_order_tetrahedron = 11;

// clang-format off
constexpr auto element_types = std::to_array<ElementType>({
    {4, 3, 4}, {11, 3, 10}, {29, 3, 20}, {30, 3, 35}, {31, 3, 56},
    {137, 3, 16}, {32, 3, 22}, {33, 3, 28},
    {2, 2, 3}, {9, 2, 6}, {21, 2, 10}, {23, 2, 15}, {25, 2, 21},
    {20, 2, 9}, {22, 2, 12}, {24, 2, 15},
    {1, 1, 2}, {8, 1, 3}, {26, 1, 4}, {27, 1, 5}, {28, 1, 6},
    {15, 0, 1},
    {3, 2, 4, "quadrangle"}, {16, 2, 8, "quadrangle"}, {10, 2, 9, "quadrangle"},
    {39, 2, 12, "quadrangle"}, {36, 2, 16, "quadrangle"}, {37, 2, 25, "quadrangle"},
    {5, 3, 8, "hexahedron"}, {17, 3, 20, "hexahedron"}, {12, 3, 27, "hexahedron"},
    {99, 3, 32, "hexahedron"}, {92, 3, 64, "hexahedron"}, {93, 3, 125, "hexahedron"},
    {6, 3, 6, "prism"}, {18, 3, 15, "prism"}, {13, 3, 18, "prism"}, {90, 3, 40, "prism"},
    {7, 3, 5, "pyramid"}, {19, 3, 13, "pyramid"}, {14, 3, 14, "pyramid"}, {118, 3, 30, "pyramid"},
});
// clang-format on

}  // namespace

const ElementType* find_element_type(std::int32_t code) {
  const auto found = std::ranges::find(element_types, code, &ElementType::code);
  return found == element_types.end() ? nullptr : &*found;
}

const ElementType& simplex_type(const MeshData& mesh, int dimension) {
  return *std::ranges::find_if(element_types, [&](const ElementType& type) {
    return type.dimension == dimension && type.node_count == mesh.nodes_per_element(dimension);
  });
}

void swap_node_order(const ElementType& type, std::span<Index> nodes) {
  // Gmsh ends with the edges 23 and 13; VTK, with 13 and 23.
  if (type.code == second_order_tetrahedron) std::swap(nodes[8], nodes[9]);
}

}  // namespace tetrefine::io::gmsh
