#include "gmsh/element_types.hpp"

#include <algorithm>
#include <array>

#include "common/mesh/blocks.hpp"

namespace tetrefine::io::gmsh {
namespace {

constexpr auto element_types = [] {
  using enum CellShape;
  // After "Node ordering" in the Gmsh manual.
  const NodeOrder tet{tetrahedron, "0 1 2 3 01 12 02 03 23 13"};
  const NodeOrder pyr{pyramid, "0 1 2 3 4 01 03 04 12 14 23 24 34 0123"};
  const NodeOrder pri{prism, "0 1 2 3 4 5 01 02 03 12 14 25 34 35 45 0134 0235 1245"};
  const NodeOrder hex{hexahedron,
                      "0 1 2 3 4 5 6 7 01 03 04 12 15 23 26 37 45 47 56 67 "
                      "0123 0145 0347 1256 2367 4567 01234567"};
  // clang-format off
  return std::to_array<ElementType>({
      {4, tetrahedron, 4}, {11, tetrahedron, 10, tet}, {29, tetrahedron, 20}, {30, tetrahedron, 35},
      {31, tetrahedron, 56}, {137, tetrahedron, 16}, {32, tetrahedron, 22}, {33, tetrahedron, 28},
      {2, triangle, 3}, {9, triangle, 6}, {21, triangle, 10}, {23, triangle, 15},
      {25, triangle, 21}, {20, triangle, 9}, {22, triangle, 12}, {24, triangle, 15},
      {1, line, 2}, {8, line, 3}, {26, line, 4}, {27, line, 5}, {28, line, 6},
      {15, std::nullopt, 1},
      {3, quadrangle, 4}, {16, quadrangle, 8}, {10, quadrangle, 9},
      {39, quadrangle, 12}, {36, quadrangle, 16}, {37, quadrangle, 25},
      {5, hexahedron, 8}, {17, hexahedron, 20, hex}, {12, hexahedron, 27, hex},
      {99, hexahedron, 32}, {92, hexahedron, 64}, {93, hexahedron, 125},
      {6, prism, 6, pri}, {18, prism, 15, pri}, {13, prism, 18, pri}, {90, prism, 40, pri},
      {7, pyramid, 5}, {19, pyramid, 13, pyr}, {14, pyramid, 14, pyr}, {118, pyramid, 30},
  });
  // clang-format on
}();

}  // namespace

const ElementType* find_element_type(std::int32_t code) {
  const auto found = std::ranges::find(element_types, code, &ElementType::code);
  return found == element_types.end() ? nullptr : &*found;
}

const ElementType& type_of(const MeshData& mesh, int block) {
  return *(block == 0 ? find_element_type(15) : written_type(element_types, mesh, block));
}

}  // namespace tetrefine::io::gmsh
