#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tetrefine/field.hpp"

namespace tetrefine {

/// The position of a vertex, cell or point in its array, from 0.
using Index = std::uint32_t;
inline constexpr Index no_index = ~Index{0};

/// The most cells, and the most vertices, that a mesh can hold.
inline constexpr std::size_t max_mesh_size = (std::size_t{1} << 30) - 1;

/// Larger coordinates are refused: the in-sphere test, of degree five, would overflow.
inline constexpr double max_coordinate = 1e60;

struct Point {
  double x, y, z;

  friend constexpr bool operator==(const Point&, const Point&) = default;
};

/// The name of a numbered group of elements. Each dimension numbers its groups by itself.
struct Group {
  int dimension = 3;
  std::int32_t number = 0;
  std::string name;

  friend bool operator==(const Group&, const Group&) = default;
};

/// What an element belongs to. Cells with different tags meet in an interface, which never moves.
struct Tag {
  /// Group numbers, ascending. Groups may overlap, so there can be several.
  std::vector<std::int32_t> groups;
  /// The geometric entity that the element came from, or 0.
  std::int32_t entity = 0;

  /// The one number shown for the tag: its lowest group, or 0.
  [[nodiscard]] std::int32_t region() const { return groups.empty() ? 0 : groups.front(); }

  friend bool operator==(const Tag&, const Tag&) = default;
};

/// The elements of one dimension.
struct Elements {
  /// The vertices of each element: its corners, then in a second-order mesh the nodes on its
  /// edges, in VTK's order (01, 12, 02, 03, 13, 23).
  std::vector<Index> nodes;
  /// For each element, a position in `MeshData::tags`. Empty if none is tagged.
  std::vector<Index> tags;
  /// The elements' numbers in their file, or empty. An element that no step replaces keeps its
  /// number, and new ones get higher numbers than any element of any dimension has had.
  std::vector<std::int64_t> numbers;
  std::vector<Field> fields;

  friend bool operator==(const Elements&, const Elements&) = default;
};

enum class CellShape { line, triangle, quadrangle, tetrahedron, pyramid, prism, hexahedron };

/// Cells of one kind that steps carry along: those of other shapes, and simplices of the other
/// order than the mesh's. The faces and edges of tetrahedra against them are frozen.
struct OtherCells {
  CellShape shape = CellShape::prism;
  std::size_t nodes_per_cell = 6;
  /// The element type in an Abaqus file, such as COH3D6, or empty.
  std::string type;
  /// Their nodes are in VTK's order. Their groups are those of the shape's dimension.
  Elements elements;

  [[nodiscard]] std::size_t size() const { return elements.nodes.size() / nodes_per_cell; }
  [[nodiscard]] int dimension() const {
    return shape == CellShape::line ? 1 : shape <= CellShape::quadrangle ? 2 : 3;
  }
  [[nodiscard]] std::size_t corner_count() const {
    return std::array<std::size_t, 7>{2, 3, 4, 4, 5, 6, 8}.at(static_cast<std::size_t>(shape));
  }

  friend bool operator==(const OtherCells&, const OtherCells&) = default;
};

/// A shift or a rotation that takes a side of the mesh onto another: x goes to rotation x + shift.
struct Period {
  /// In a Gmsh file, the entity `image` is the image of `source`.
  struct EntityLink {
    int dimension = 2;
    std::int32_t source = 0;
    std::int32_t image = 0;

    friend bool operator==(const EntityLink&, const EntityLink&) = default;
  };

  Point shift{};
  /// Row by row.
  std::array<double, 9> rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::vector<EntityLink> entities;
  /// Each vertex of the first side, ascending, and its image. A `Mesh` finds them by itself.
  std::vector<std::array<Index, 2>> pairs;

  friend bool operator==(const Period&, const Period&) = default;
};

/// The cards of an Abaqus or CalculiX model. Only the files' library looks inside.
struct Deck;

/// What is known of the file or the points that a mesh was made from.
struct Provenance {
  /// The canonical path of each file that was read.
  std::vector<std::string> files;
  /// What they hold that the mesh does not, in words. If there is any, they are never replaced.
  std::vector<std::string> left_out;
  /// New numbers lie above these too, which count the nodes and elements that were left out.
  std::int64_t highest_vertex_number = 0;
  std::int64_t highest_element_number = 0;
  /// The format has no element numbers: those of the mesh are positions, for messages only.
  bool numbers_are_positions = false;
  /// The type of a VTK file's array `region`, which gives the tags and is no field.
  StoredType region_stored_as = StoredType::int32;
  /// The first so many vertices are the points of `Mesh::delaunay`. No file records this.
  std::size_t cloud_vertices = 0;
  /// What an .inp file says besides its mesh. One that is written says the same of the new mesh,
  /// through the groups and fields that are named `deck:...`.
  std::shared_ptr<const Deck> deck;
  /// What a solver asks an XDMF file for: the mesh, and each set of tags by its dimension.
  std::string grid_name;
  std::array<std::vector<std::string>, 4> tag_names;

  /// It is no part of the mesh, so equal meshes may differ in it.
  friend bool operator==(const Provenance& /*a*/, const Provenance& /*b*/) { return true; }
};

/// A mesh in plain host arrays: what files and callers exchange with the engine.
struct MeshData {
  std::vector<Point> vertices;
  /// The vertices' numbers in their file. Empty for a format that has none.
  std::vector<std::int64_t> vertex_numbers;
  std::vector<Field> point_fields;

  Elements cells;
  Elements triangles;
  Elements lines;
  Elements points;
  std::vector<OtherCells> others;
  /// The sides that these match go on matching.
  std::vector<Period> periods;
  /// 1 for straight elements, 2 if every edge has a node.
  int order = 1;

  /// Distinct tags, shared by all dimensions.
  std::vector<Tag> tags;
  std::vector<Group> groups;

  /// The relative rounding of the coordinates as they were stored: 2^-23 for single precision.
  double coordinate_epsilon = 0x1p-52;

  /// The vertices that stand for points of `Mesh::insert`, ascending. See `Pins::inserted`.
  std::vector<Index> inserted_vertices;

  Provenance provenance;

  [[nodiscard]] const Elements& elements(int dimension) const {
    return dimension == 3 ? cells : dimension == 2 ? triangles : dimension == 1 ? lines : points;
  }
  [[nodiscard]] Elements& elements(int dimension) {
    return dimension == 3 ? cells : dimension == 2 ? triangles : dimension == 1 ? lines : points;
  }
  [[nodiscard]] std::size_t nodes_per_element(int dimension) const {
    const auto corners = static_cast<std::size_t>(dimension) + 1;
    return order == 1 ? corners : corners * (corners + 1) / 2;
  }
  [[nodiscard]] std::size_t element_count(int dimension) const {
    return elements(dimension).nodes.size() / nodes_per_element(dimension);
  }

  friend bool operator==(const MeshData&, const MeshData&) = default;
};

}  // namespace tetrefine
