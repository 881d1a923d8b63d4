#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/mesh/blocks.hpp"

namespace tetrefine::io::vtk {

inline constexpr const char* region_array = "region";
/// A cell array of positions in `Annotations::tags`, there only if `region` leaves the tag open.
inline constexpr const char* tag_array = "tetrefine:tag";
/// Field data: the annotations as text. Its type is UInt8, since meshio fails on string arrays.
inline constexpr const char* annotation_array = "tetrefine:annotations";
/// A point array, 1 at `MeshData::inserted_vertices`.
inline constexpr const char* inserted_array = "tetrefine:inserted";
/// The numbers that nodes and elements had in another file.
inline constexpr const char* node_array = "tetrefine:node";
inline constexpr const char* element_array = "tetrefine:element";
/// Field data: for each period, its shift and then its rotation.
inline constexpr const char* period_array = "tetrefine:periods";
/// Field data in which VTK looks for the time of the whole grid.
inline constexpr const char* time_array = "TimeValue";
/// These mark what a piece repeats of its neighbours. The second is that of files before VTK 6.3.
inline constexpr const char* ghost_array = "vtkGhostType";
inline constexpr const char* ghost_level_array = "vtkGhostLevels";

[[nodiscard]] constexpr bool is_own_array(std::string_view name) {
  return name == tag_array || name == inserted_array || name == node_array || name == element_array;
}

[[nodiscard]] constexpr bool is_ghost_array(std::string_view name) {
  return name == ghost_array || name == ghost_level_array;
}

/// The part of an array that lies on the nodes, or on the elements of one kind.
struct FieldPlace {
  static constexpr int nodes = -1, last = first_other_block + 2 * shape_facts.size() - 1;

  /// What stands for a block: its dimension, or for other cells a number for their shape and order.
  static int of(const MeshData& mesh, int block) {
    if (block < first_other_block) return block;
    const OtherCells& cells = other_cells(mesh, block);
    return first_other_block + 2 * static_cast<int>(cells.shape) + order_of(cells) - 1;
  }

  int dimension;
  std::string array;

  friend bool operator<(const FieldPlace& a, const FieldPlace& b) {
    return std::tie(a.dimension, a.array) < std::tie(b.dimension, b.array);
  }
};

/// What a mesh has and a VTK grid has no place for.
struct Annotations {
  struct UsedTag {
    int dimension;
    Tag tag;
  };

  std::vector<Group> groups;
  /// Empty if the regions say it all.
  std::vector<UsedTag> tags;
  /// What is there only because a grid demands a value for every cell.
  std::vector<FieldPlace> filled;
  std::map<FieldPlace, FieldKind> kinds;
  /// Empty if `time_array` says it all.
  std::map<FieldPlace, double> times;
};

/// One line for each entry:
///
///     group DIMENSION NUMBER "NAME"
///     tag DIMENSION ENTITY COUNT GROUP...
///     filled DIMENSION "ARRAY"
///     kind DIMENSION KIND "ARRAY"
///     time DIMENSION TIME "ARRAY"
///
/// The last three have a `FieldPlace` for their dimension.
[[nodiscard]] std::string to_text(const Annotations& annotations);

/// Damaged text gives a warning, and no annotations.
[[nodiscard]] Annotations parse_annotations(const FileContext& file, std::string_view text);

}  // namespace tetrefine::io::vtk
