#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/mesh/blocks.hpp"

/// The vocabulary of the Gamma Mesh Format, as the manual of libMeshb gives it.
namespace tetrefine::io::medit {

/// A section's title: a name in text, a code in binary.
struct Keyword {
  std::string_view name;
  std::int32_t code = 0;

  friend constexpr bool operator==(const Keyword&, const Keyword&) = default;
};

inline constexpr Keyword dimension_keyword{"Dimension", 3};
inline constexpr Keyword vertices_keyword{"Vertices", 4};
inline constexpr Keyword end_keyword{"End", 54};
inline constexpr Keyword precision_keyword{"FloatingPointPrecision", 155};

/// A section of elements.
struct Shape {
  Keyword keyword;
  CellShape shape = CellShape::line;
  std::size_t node_count = 0;
  NodeOrder order;
};

/// As in the examples of libMeshb.
inline constexpr NodeOrder hexahedron_order{
    CellShape::hexahedron,
    "0 1 2 3 4 5 6 7 01 12 23 03 45 56 67 47 04 15 26 37 0123 4567 0145 1256 2367 0347 01234567"};

inline constexpr auto shapes = std::to_array<Shape>({
    {{"Edges", 5}, CellShape::line, 2},
    {{"EdgesP2", 25}, CellShape::line, 3},
    {{"EdgesP3", 92}, CellShape::line, 4},
    {{"EdgesP4", 93}, CellShape::line, 5},
    {{"Triangles", 6}, CellShape::triangle, 3},
    {{"TrianglesP2", 24}, CellShape::triangle, 6},
    {{"TrianglesP3", 90}, CellShape::triangle, 10},
    {{"TrianglesP4", 91}, CellShape::triangle, 15},
    {{"Tetrahedra", 8}, CellShape::tetrahedron, 4},
    {{"TetrahedraP2", 30}, CellShape::tetrahedron, 10},
    {{"TetrahedraP3", 96}, CellShape::tetrahedron, 20},
    {{"TetrahedraP4", 97}, CellShape::tetrahedron, 35},
    {{"Quadrilaterals", 7}, CellShape::quadrangle, 4},
    {{"QuadrilateralsQ2", 27}, CellShape::quadrangle, 9},
    {{"QuadrilateralsQ3", 88}, CellShape::quadrangle, 16},
    {{"QuadrilateralsQ4", 89}, CellShape::quadrangle, 25},
    {{"Prisms", 9}, CellShape::prism, 6, prism_by_layers},
    {{"Pentahedra", 9}, CellShape::prism, 6, prism_by_layers},
    {{"PrismsP2", 86}, CellShape::prism, 18, prism_by_layers},
    {{"PrismsP3", 102}, CellShape::prism, 40, prism_by_layers},
    {{"PrismsP4", 103}, CellShape::prism, 75, prism_by_layers},
    {{"Hexahedra", 10}, CellShape::hexahedron, 8},
    {{"Hexaedra", 10}, CellShape::hexahedron, 8},
    {{"HexahedraQ2", 33}, CellShape::hexahedron, 27, hexahedron_order},
    {{"HexahedraQ3", 98}, CellShape::hexahedron, 64},
    {{"HexahedraQ4", 99}, CellShape::hexahedron, 125},
    {{"Pyramids", 49}, CellShape::pyramid, 5},
    {{"PyramidsP2", 87}, CellShape::pyramid, 14},
    {{"PyramidsP3", 100}, CellShape::pyramid, 30},
    {{"PyramidsP4", 101}, CellShape::pyramid, 55},
});

/// The sections by which a file gives the nodes of its simplices an order of its own.
inline constexpr auto orderings = std::to_array<Keyword>({
    {"EdgesP1Ordering", 141},
    {"EdgesP2Ordering", 127},
    {"EdgesP3Ordering", 128},
    {"EdgesP4Ordering", 142},
    {"TrianglesP1Ordering", 143},
    {"TrianglesP2Ordering", 129},
    {"TrianglesP3Ordering", 130},
    {"TrianglesP4Ordering", 144},
    {"TetrahedraP1Ordering", 147},
    {"TetrahedraP2Ordering", 133},
    {"TetrahedraP3Ordering", 134},
    {"TetrahedraP4Ordering", 148},
});

/// A section that is not read although it changes the mesh, so that it takes an option to drop it.
struct Obstacle {
  Keyword keyword;
  /// Or else it holds other shapes.
  bool bends_elements = false;
};

inline constexpr auto obstacles = std::to_array<Obstacle>({
    {{"BezierBasis", 125}, true},
    {{"ExtraVerticesAtEdges", 34}, true},
    {{"ExtraVerticesAtTriangles", 35}, true},
    {{"ExtraVerticesAtTetrahedra", 37}, true},
    {{"Polyhedra", 46}},
    {{"Polygons", 47}},
    {{"QuadrilateralsQ2Ordering", 131}},
    {{"PyramidsP2Ordering", 135}},
    {{"PrismsP2Ordering", 137}},
    {{"HexahedraQ2Ordering", 139}},
});

/// A section that picks out some vertices or elements. In a mesh it is a field of 0 and 1.
struct Mark {
  Keyword keyword;
  /// See `owner_count`.
  int owner = 0;
  std::string_view field;
};

inline constexpr auto marks = std::to_array<Mark>({
    {{"Corners", 13}, 0, "medit:corner"},
    {{"RequiredVertices", 15}, 0, "medit:required"},
    {{"Ridges", 14}, 1, "medit:ridge"},
    {{"RequiredEdges", 16}, 1, "medit:required"},
    {{"RequiredTriangles", 17}, 2, "medit:required"},
    {{"RequiredTetrahedra", 12}, 3, "medit:required"},
    {{"RequiredQuadrilaterals", 18}, 4, "medit:required"},
});
inline constexpr const Mark& corners_mark = marks[0];
inline constexpr const Mark& required_vertices_mark = marks[1];

/// The point field that holds the vertices' references.
inline constexpr std::string_view reference_field = "medit:ref";

/// What marks and solutions are given on: the dimensions, with the vertices at 0, then four shapes.
inline constexpr int owner_count = 8;

inline constexpr std::array<Keyword, owner_count> solution_keywords{{{"SolAtVertices", 62},
                                                                     {"SolAtEdges", 63},
                                                                     {"SolAtTriangles", 64},
                                                                     {"SolAtTetrahedra", 66},
                                                                     {"SolAtQuadrilaterals", 65},
                                                                     {"SolAtPyramids", 26},
                                                                     {"SolAtPrisms", 67},
                                                                     {"SolAtHexahedra", 68}}};

/// The block that an owner stands for: the first of its shape that has elements. Failing that, it
/// is the dimension, or nothing for the other shapes.
[[nodiscard]] std::optional<int> block_of(const MeshData& mesh, int owner);

/// Each returns a keyword that is none of the above if it finds none.
[[nodiscard]] Keyword keyword_named(std::string_view name);
[[nodiscard]] Keyword keyword_coded(std::int32_t code);

}  // namespace tetrefine::io::medit
