#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/files/file_context.hpp"
#include "common/mesh/tag_table.hpp"

namespace tetrefine::io {

/// While a mesh is built, it has one block for each shape and node count at most.
inline constexpr std::size_t max_built_blocks = 32;
using Blocks = std::bitset<max_built_blocks>;

/// The points, lines, triangles and tetrahedra, by dimension.
inline constexpr std::array<std::string_view, 4> simplex_names{"point", "line", "triangle",
                                                               "tetrahedron"};

/// Turns what a file lists into a `MeshData`, by the same rules for every format: other shapes,
/// second order, repeated elements and tags. Readers add the vertices, then each element in the
/// file's order, then the fields.
class MeshBuilder {
 public:
  MeshBuilder(const FileContext& file, const ReadOptions& options)
      : file_(file), options_(options) {}

  /// For the vertices, their numbers and fields, which were inserted, and the group names.
  [[nodiscard]] MeshData& mesh() { return mesh_; }
  [[nodiscard]] TagTable& tags() { return tags_; }

  /// Makes room in a mesh that has no such elements yet. Growing costs as much as parsing.
  void reserve(int dimension, std::size_t count);
  /// Adds a point, line, triangle or tetrahedron of any order. Its nodes are valid vertices, with
  /// the corners first; those of a second-order element are in VTK's order.
  void add_simplex(int dimension, std::span<const Index> nodes, Index tag, std::int64_t number);
  /// The same for any shape. Returns the block that it went to, or 0 if it is dropped.
  int add_cell(CellShape shape, std::span<const Index> nodes, Index tag, std::int64_t number);
  /// Counts an element that a mesh cannot hold. The shape is a noun with static lifetime.
  void add_other_shape(std::string_view shape, std::int64_t number);
  /// Holds the place of an element that is no part of the mesh.
  void skip_element(std::int64_t number);

  [[nodiscard]] std::size_t listed_count() const { return listed_.size(); }
  /// The numbers of all the elements, in the order in which they were added.
  [[nodiscard]] std::vector<std::int64_t> listed_numbers() const;
  /// Takes a row for each listed element, and keeps those of the given blocks.
  void add_element_field(Field field, Blocks blocks);
  /// The blocks in which such a field is not all NaN.
  [[nodiscard]] Blocks blocks_with_values(const Field::Reals& values, std::size_t width) const;

  /// Gives the mesh the order of most of its tetrahedra, in place of that of the first simplex.
  /// Call it after the last tetrahedron. Returns what has become of each block, if any has moved.
  std::vector<std::uint8_t> settle_order();

  /// Repeated triangles, lines and points are always merged. A repeated cell is a fault, unless
  /// the format puts a cell into several groups that way.
  void merge_repeated_cells() { merges_cells_ = true; }

  /// The tags come from an array that is no field of the mesh, but that
  /// `ReadOptions::region_field` may name. The name has static lifetime.
  void set_region_source(std::string_view name) { region_source_ = name; }

  [[nodiscard]] MeshData finish() &&;

 private:
  static constexpr std::uint8_t left_out = max_built_blocks - 1;

  int append(int block, std::span<const Index> nodes, Index tag, std::int64_t number);
  int other_block(CellShape shape, std::size_t node_count);
  void note_flattened(const ShapeFacts& facts, std::span<const Index> nodes);
  void check_limits() const;
  [[nodiscard]] std::vector<std::string> count_other_shapes() const;
  void drop_other_shapes();
  void drop_flattened_nodes();
  void note_highest_numbers();
  void leave_kinds_open();

  const FileContext& file_;
  const ReadOptions& options_;
  MeshData mesh_;
  TagTable tags_;
  /// For each listed element, its block or `left_out`.
  std::vector<std::uint8_t> listed_;
  std::vector<std::int64_t> left_out_numbers_;
  std::map<std::string_view, std::size_t> other_shapes_;
  /// For each node that `ReadOptions::linear` took from an element, the ends of its edge.
  std::vector<std::optional<std::array<Index, 2>>> flattened_;
  std::string_view region_source_;
  bool knows_order_ = false;
  bool merges_cells_ = false;
};

}  // namespace tetrefine::io
