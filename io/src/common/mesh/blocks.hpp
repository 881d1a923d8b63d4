#pragma once

#include <vector>

#include "common/files/file_context.hpp"
#include "common/mesh/shapes.hpp"
#include "common/text/text.hpp"

/// A block is a mesh's elements of one kind. Blocks 0 to 3 are its points, lines, triangles and
/// tetrahedra, so a dimension serves as a block. Those of `MeshData::others` follow.
namespace tetrefine::io {

inline constexpr int first_other_block = 4;

inline int block_count(const MeshData& mesh) {
  return first_other_block + static_cast<int>(mesh.others.size());
}

/// For a `MeshData` that may be const.
template <typename Data>
auto& other_cells(Data& mesh, int block) {
  return mesh.others[static_cast<std::size_t>(block - first_other_block)];
}

template <typename Data>
auto& elements_of(Data& mesh, int block) {
  return block < first_other_block ? mesh.elements(block) : other_cells(mesh, block).elements;
}

/// The nodes of one element.
inline std::size_t width_of(const MeshData& mesh, int block) {
  return block < first_other_block ? mesh.nodes_per_element(block)
                                   : other_cells(mesh, block).nodes_per_cell;
}

inline std::size_t count_of(const MeshData& mesh, int block) {
  return elements_of(mesh, block).nodes.size() / width_of(mesh, block);
}

inline int dimension_of(const MeshData& mesh, int block) {
  return block < first_other_block ? block : other_cells(mesh, block).dimension();
}

/// Points have none.
inline CellShape shape_of(const MeshData& mesh, int block) {
  return block < first_other_block ? simplex_shape(block) : other_cells(mesh, block).shape;
}

inline std::string_view noun_of(const MeshData& mesh, int block) {
  return block == 0 ? "point" : facts_of(shape_of(mesh, block)).noun;
}

inline int order_of(const OtherCells& cells) {
  return cells.nodes_per_cell > cells.corner_count() ? 2 : 1;
}

/// The blocks of these dimensions: for each, the simplices, then the other cells.
inline std::vector<int> blocks_in(const MeshData& mesh, std::initializer_list<int> dimensions) {
  std::vector<int> blocks;
  for (const int dimension : dimensions) {
    blocks.push_back(dimension);
    for (int block = first_other_block; block < block_count(mesh); ++block) {
      if (dimension_of(mesh, block) == dimension && count_of(mesh, block) > 0)
        blocks.push_back(block);
    }
  }
  return blocks;
}

/// The entry of a format's table, with a `shape` and a `node_count`, that a block is written as.
/// Failing its own, it is the one without nodes on faces. Null if there is neither.
template <typename Table>
auto written_type(const Table& types, const MeshData& mesh, int block) -> decltype(types.data()) {
  const CellShape shape = shape_of(mesh, block);
  const std::size_t width = width_of(mesh, block);
  for (const std::size_t count : {width, std::min(width, facts_of(shape).with_edges)}) {
    for (const auto& type : types) {
      if (type.shape == shape && type.node_count == count) return &type;
    }
  }
  return nullptr;
}

/// Throws unless every block has a `written_type`, and warns of those that lose nodes.
template <typename Table>
void check_written_types(const FileContext& file, const Table& types, const MeshData& mesh) {
  for (int block = first_other_block; block < block_count(mesh); ++block) {
    const auto* type = written_type(types, mesh, block);
    const std::size_t width = width_of(mesh, block), count = count_of(mesh, block);
    if (count == 0 || (type != nullptr && type->node_count == width)) continue;
    const std::string lack = fmt::format("the format cannot hold {} of {} nodes",
                                         counted(count, noun_of(mesh, block)), width);
    if (type == nullptr) file.fail("{}; {} keeps only the corners", lack, the_option("linear"));
    file.warn("{}; those on the faces are left out", lack);
  }
}

}  // namespace tetrefine::io
