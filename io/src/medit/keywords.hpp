#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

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

/// A section of elements. Second-order simplices have their nodes in VTK's order.
struct Shape {
  Keyword keyword;
  int dimension = 0;
  std::size_t node_count = 0;
  /// Empty for a line, triangle or tetrahedron.
  std::string_view other_shape;
};

inline constexpr auto shapes = std::to_array<Shape>({
    {{"Edges", 5}, 1, 2},
    {{"EdgesP2", 25}, 1, 3},
    {{"EdgesP3", 92}, 1, 4},
    {{"EdgesP4", 93}, 1, 5},
    {{"Triangles", 6}, 2, 3},
    {{"TrianglesP2", 24}, 2, 6},
    {{"TrianglesP3", 90}, 2, 10},
    {{"TrianglesP4", 91}, 2, 15},
    {{"Tetrahedra", 8}, 3, 4},
    {{"TetrahedraP2", 30}, 3, 10},
    {{"TetrahedraP3", 96}, 3, 20},
    {{"TetrahedraP4", 97}, 3, 35},
    {{"Quadrilaterals", 7}, 2, 4, "quadrangle"},
    {{"QuadrilateralsQ2", 27}, 2, 9, "quadrangle"},
    {{"QuadrilateralsQ3", 88}, 2, 16, "quadrangle"},
    {{"QuadrilateralsQ4", 89}, 2, 25, "quadrangle"},
    {{"Prisms", 9}, 3, 6, "prism"},
    {{"Pentahedra", 9}, 3, 6, "prism"},
    {{"PrismsP2", 86}, 3, 18, "prism"},
    {{"PrismsP3", 102}, 3, 40, "prism"},
    {{"PrismsP4", 103}, 3, 75, "prism"},
    {{"Hexahedra", 10}, 3, 8, "hexahedron"},
    {{"Hexaedra", 10}, 3, 8, "hexahedron"},
    {{"HexahedraQ2", 33}, 3, 27, "hexahedron"},
    {{"HexahedraQ3", 98}, 3, 64, "hexahedron"},
    {{"HexahedraQ4", 99}, 3, 125, "hexahedron"},
    {{"Pyramids", 49}, 3, 5, "pyramid"},
    {{"PyramidsP2", 87}, 3, 14, "pyramid"},
    {{"PyramidsP3", 100}, 3, 30, "pyramid"},
    {{"PyramidsP4", 101}, 3, 55, "pyramid"},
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
});

/// A section that picks out some vertices or elements. In a mesh it is a field of 0 and 1.
struct Mark {
  Keyword keyword;
  int dimension = 0;
  std::string_view field;
};

inline constexpr auto marks = std::to_array<Mark>({
    {{"Corners", 13}, 0, "medit:corner"},
    {{"RequiredVertices", 15}, 0, "medit:required"},
    {{"Ridges", 14}, 1, "medit:ridge"},
    {{"RequiredEdges", 16}, 1, "medit:required"},
    {{"RequiredTriangles", 17}, 2, "medit:required"},
    {{"RequiredTetrahedra", 12}, 3, "medit:required"},
});
inline constexpr const Mark& corners_mark = marks[0];
inline constexpr const Mark& required_vertices_mark = marks[1];

/// The point field that holds the vertices' references.
inline constexpr std::string_view reference_field = "medit:ref";

/// By dimension, with the vertices at 0.
inline constexpr auto solution_keywords = std::to_array<Keyword>(
    {{"SolAtVertices", 62}, {"SolAtEdges", 63}, {"SolAtTriangles", 64}, {"SolAtTetrahedra", 66}});

/// Each returns a keyword that is none of the above if it finds none.
[[nodiscard]] Keyword keyword_named(std::string_view name);
[[nodiscard]] Keyword keyword_coded(std::int32_t code);

}  // namespace tetrefine::io::medit
