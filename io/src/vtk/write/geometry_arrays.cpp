#include <utility>

#include "common/mesh/download.hpp"
#include "vtk/cell_types.hpp"
#include "vtk/write/grid_arrays.hpp"

namespace tetrefine::io::vtk {
namespace {

CellType type_of_block(const MeshData& mesh, int block) {
  return block == 0 ? CellType{vtk_vertex, {}, 1} : *written_type(cell_types, mesh, block);
}

std::size_t count_nodes(Contents contents, int block) {
  return contents.element_count(block) * type_of_block(contents.mesh, block).node_count;
}

std::size_t count_cell_nodes(Contents contents) {
  std::size_t count = 0;
  for (const int block : contents.blocks()) count += count_nodes(contents, block);
  return count;
}

template <typename Offset>
Array offsets_as(Contents contents) {
  const auto stream = [contents](const Sink& sink) {
    std::size_t start = 0;
    for (const int block : contents.blocks()) {
      const std::size_t step = type_of_block(contents.mesh, block).node_count;
      generate<Offset>(sink, contents.element_count(block),
                       [=](std::size_t i) { return start + (i + 1) * step; });
      start += count_nodes(contents, block);
    }
  };
  return {"offsets", type_of<Offset>, count_cells(contents), 1, stream};
}

}  // namespace

void Contents::send_cells(const CellSink& sink) const {
  if (stream == nullptr) return sink(mesh.cells.nodes);
  download_in_pieces(stream->cell_nodes, mesh.nodes_per_element(3), sink);
}

std::size_t count_cells(Contents contents) {
  std::size_t count = 0;
  for (const int block : contents.blocks()) count += contents.element_count(block);
  return count;
}

Array describe_points(Contents contents) {
  static_assert(sizeof(Point) == 3 * sizeof(double));
  const auto stream = [contents](const Sink& sink) {
    const auto send = [&](std::span<const Point> points) {
      sink(std::span(reinterpret_cast<const double*>(points.data()), 3 * points.size()));
    };
    if (contents.stream != nullptr) return download_in_pieces(contents.stream->vertices, 1, send);
    send(contents.mesh.vertices);
  };
  return {"Points", type_of<double>, contents.vertex_count(), 3, stream};
}

Array describe_connectivity(Contents contents) {
  static_assert(sizeof(Index) == sizeof(std::int32_t) &&
                std::in_range<std::int32_t>(max_mesh_size));
  const auto stream = [contents](const Sink& sink) {
    const auto send = [&](std::span<const Index> nodes) {
      sink(std::span(reinterpret_cast<const std::int32_t*>(nodes.data()), nodes.size()));
    };
    for (const int block : contents.blocks()) {
      const std::vector<Index>& nodes = elements_of(contents.mesh, block).nodes;
      const std::size_t width = width_of(contents.mesh, block);
      const std::size_t kept = type_of_block(contents.mesh, block).node_count;
      if (block == 3) {
        contents.send_cells(send);
      } else if (kept == width) {
        send(nodes);
      } else {
        generate<std::int32_t>(sink, count_nodes(contents, block),
                               [&](std::size_t i) { return nodes[i / kept * width + i % kept]; });
      }
    }
  };
  return {"connectivity", type_of<std::int32_t>, count_cell_nodes(contents), 1, stream};
}

Array describe_offsets(Contents contents) {
  return std::in_range<std::int32_t>(count_cell_nodes(contents))
             ? offsets_as<std::int32_t>(contents)
             : offsets_as<std::int64_t>(contents);
}

Array describe_types(Contents contents) {
  const auto stream = [contents](const Sink& sink) {
    for (const int block : contents.blocks()) {
      generate<std::uint8_t>(
          sink, contents.element_count(block),
          [type = type_of_block(contents.mesh, block).code](std::size_t) { return type; });
    }
  };
  return {"types", type_of<std::uint8_t>, count_cells(contents), 1, stream};
}

Array describe_cell_lists(const MeshData& mesh, int block) {
  const std::size_t length = type_of_block(mesh, block).node_count;
  const std::size_t count = count_of(mesh, block), width = width_of(mesh, block);
  const auto stream = [&nodes = elements_of(mesh, block).nodes, length, count,
                       width](const Sink& sink) {
    generate<std::int32_t>(sink, count * (length + 1), [&](std::size_t i) -> std::size_t {
      const std::size_t cell = i / (length + 1), column = i % (length + 1);
      return column == 0 ? length : nodes[cell * width + column - 1];
    });
  };
  return {"cells", type_of<std::int32_t>, count, static_cast<int>(length + 1), stream};
}

}  // namespace tetrefine::io::vtk
