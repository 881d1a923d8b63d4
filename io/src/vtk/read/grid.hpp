#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/files/file_context.hpp"
#include "vtk/read/values.hpp"

/// Each format is read into grids, which are joined and then turned into a mesh or a cloud.
namespace tetrefine::io::vtk {

/// The arrays of the points, of the cells, or of the grid as a whole.
struct Section {
  /// Those that the file marks as global ids have that kind.
  std::vector<Field> fields;
  std::vector<Labels> texts;
  /// The arrays whose components have names, each as an `excerpt`.
  std::vector<std::string> with_component_names;
};

struct Cells {
  std::vector<std::uint8_t> types;
  /// Where each cell starts in `nodes`, and where the last one ends.
  std::vector<std::size_t> offsets{0};
  std::vector<Index> nodes;

  [[nodiscard]] std::size_t size() const { return types.size(); }
  [[nodiscard]] std::span<const Index> nodes_of(std::size_t cell) const {
    return std::span(nodes).subspan(offsets[cell], offsets[cell + 1] - offsets[cell]);
  }
  /// Ends a cell, whose nodes have been added.
  void close(std::uint8_t type) {
    types.push_back(type);
    offsets.push_back(nodes.size());
  }
};

/// One piece of a data set. Its cells' nodes exist, and its arrays have a row for each owner.
struct Grid {
  FileContext file;
  std::vector<Point> points;
  bool is_single_precision = false;
  Cells cells;
  Section point_data;
  Section cell_data;
  Section field_data;

  void set_points(const Field& coordinates);
  /// Checks the arrays of a file. `ends` has a place in `nodes` for each type.
  void set_cells(const Field::Integers& types, std::span<const std::int64_t> ends,
                 const Field::Integers& nodes);
};

/// Removes the field of that name, and returns it.
std::optional<Field> take_field(std::vector<Field>& fields, std::string_view name);

/// Puts the pieces one after the other. They must have the same arrays.
[[nodiscard]] Grid concatenate(const FileContext& file, std::vector<Grid> pieces);

/// The same, but ghost cells are dropped, and points of different pieces are merged if they have
/// the same coordinates and, if given, global ids.
[[nodiscard]] Grid join(const FileContext& file, std::vector<Grid> pieces, bool are_all = true);

[[nodiscard]] MeshData to_mesh(Grid grid, const ReadOptions& options);
[[nodiscard]] PointCloud to_cloud(Grid grid);

}  // namespace tetrefine::io::vtk
