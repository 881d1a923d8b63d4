#pragma once

#include <vector>

#include "common/files/file_context.hpp"
#include "common/mesh/element_lookup.hpp"
#include "tetrefine/mesh_stream.hpp"
#include "vtk/annotations.hpp"
#include "vtk/write/array.hpp"

/// A mesh as the arrays of a VTK grid, which the XML and the legacy format share.
/// The arrays refer to the mesh, and must not outlive it.
namespace tetrefine::io::vtk {

/// What a grid is written from. With a stream, `mesh` lacks the vertices and the cells' nodes.
struct Contents {
  const MeshData& mesh;
  const MeshStream* stream = nullptr;
  /// Then it has the arrays and annotations that any other piece may need.
  bool is_piece = false;

  [[nodiscard]] std::size_t vertex_count() const {
    return stream != nullptr ? stream->vertices.count : mesh.vertices.size();
  }
  /// In the order of the grid's cells.
  [[nodiscard]] std::vector<int> blocks() const { return blocks_in(mesh, {3, 2, 1, 0}); }
  [[nodiscard]] std::size_t element_count(int block) const {
    return stream != nullptr && block == 3 ? stream->cell_nodes.count : count_of(mesh, block);
  }
  void send_cells(const CellSink& sink) const;
};

struct Attributes {
  std::vector<Array> field_data;
  std::vector<Array> point_data;
  std::vector<Array> cell_data;
};

/// `integers` is the type of those that were not read in any.
[[nodiscard]] Attributes describe_attributes(const FileContext& file, Contents contents,
                                             StoredType integers);
/// The part of those that holds the mesh's fields.
void add_fields(const FileContext& file, Contents contents, StoredType integers,
                Attributes& attributes, Annotations& annotations);

[[nodiscard]] std::size_t count_cells(Contents contents);
[[nodiscard]] Array describe_points(Contents contents);
[[nodiscard]] Array describe_connectivity(Contents contents);
[[nodiscard]] Array describe_offsets(Contents contents);
[[nodiscard]] Array describe_types(Contents contents);
/// The legacy format's cells: each one's node count, then its nodes.
[[nodiscard]] Array describe_cell_lists(const MeshData& mesh, int block);

}  // namespace tetrefine::io::vtk
