#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/files/limits.hpp"
#include "common/mesh/shapes.hpp"
#include "listing/columns.hpp"

/// What Exodus, CGNS, XDMF and SU2 have in common: elements that are known by their positions,
/// and named sets of elements, sides and nodes.
namespace tetrefine::io {

struct ListedSet {
  enum class Kind : std::uint8_t { elements, sides, nodes };

  Kind kind = Kind::elements;
  /// Without one, its group gets the lowest that is free.
  std::optional<std::int32_t> number;
  std::string name;
  /// Positions, which `to_mesh` checks.
  std::vector<std::int64_t> members;
  /// For each member of a set of sides, the side as Exodus counts them.
  std::vector<std::int64_t> sides;
};

/// A file's contents in plain arrays.
struct Listing {
  /// One node makes a point, whatever the shape. None make a polyhedron or a polygon.
  struct Element {
    CellShape shape;
    std::uint32_t width;
  };

  std::vector<Point> vertices;
  double coordinate_epsilon = 0x1p-52;
  std::vector<Element> elements;
  std::vector<Index> nodes;
  /// Empty in a format that has none.
  std::vector<std::int64_t> vertex_numbers, element_numbers;
  std::vector<ListedSet> sets;
  /// Those of elements may end early, and reals are NaN where they have no values. Only a format
  /// without `ListingRules::columns` may give integers.
  std::vector<Field> point_fields, element_fields;
  /// As in common/mesh/notes.hpp and output_sets.hpp.
  std::string notes;
  /// Groups with no members, for what a format says about its sets.
  std::vector<std::string> remarks;

  /// Adds an element of the zone whose vertices are the last ones, from `zone_start` on.
  /// The file counts them from `first`.
  void add(const FileContext& file, CellShape shape, std::span<const std::int64_t> numbers,
           std::int64_t first, const NodeOrder& order = {}, std::size_t zone_start = 0);
  void add_vertices(std::span<const double> x, std::span<const double> y,
                    std::span<const double> z);
  /// Adds a set of the elements from that one on.
  void add_set_since(std::size_t start, std::optional<std::int32_t> number, std::string name);
};

/// The values of the field of that name, with at least so many rows. New ones are NaN.
Field::Reals& column_named(std::vector<Field>& fields, const std::string& name, std::size_t rows);

struct ListingRules {
  /// For a format whose fields have one component each.
  const ColumnStyle* columns = nullptr;
  /// A cell that is listed again is the same cell.
  bool repeats_cells = false;
};

[[nodiscard]] MeshData to_mesh(const FileContext& file, Listing listing, const ReadOptions& options,
                               const ListingRules& rules = {});

/// That of Exodus and CGNS.
inline constexpr NodeOrder prism_by_height{CellShape::prism,
                                           "0 1 2 3 4 5 01 12 02 03 14 25 34 45 35 0134 1245 0235"};

}  // namespace tetrefine::io
