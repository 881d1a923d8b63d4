#pragma once

#include <array>

#include "common/file_context.hpp"
#include "vtk/array.hpp"

/// A mesh as the arrays of a VTK grid, which the XML and the legacy format share.
/// The arrays refer to the mesh, and must not outlive it.
namespace tetrefine::io::vtk {

/// The order of the grid's cells.
inline constexpr std::array grid_dimensions{3, 2, 1, 0};

struct Attributes {
  std::vector<Array> field_data;
  std::vector<Array> point_data;
  std::vector<Array> cell_data;
};

[[nodiscard]] Attributes describe_attributes(const FileContext& file, const MeshData& mesh);

[[nodiscard]] std::size_t count_cells(const MeshData& mesh);
[[nodiscard]] Array describe_points(const MeshData& mesh);
[[nodiscard]] Array describe_connectivity(const MeshData& mesh);
[[nodiscard]] Array describe_offsets(const MeshData& mesh);
[[nodiscard]] Array describe_types(const MeshData& mesh);
/// The legacy format's cells: each one's node count, then its nodes.
[[nodiscard]] Array describe_cell_lists(const MeshData& mesh, int dimension);

}  // namespace tetrefine::io::vtk
