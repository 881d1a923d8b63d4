#include <utility>

#include "common/mesh/download.hpp"
#include "vtk/cell_types.hpp"
#include "vtk/write/grid_arrays.hpp"

namespace tetrefine::io::vtk {
namespace {

std::size_t count_nodes(Contents contents, int dimension) {
  return contents.element_count(dimension) * contents.mesh.nodes_per_element(dimension);
}

std::size_t count_cell_nodes(Contents contents) {
  std::size_t count = 0;
  for (const int dimension : grid_dimensions) count += count_nodes(contents, dimension);
  return count;
}

template <typename Offset>
Array offsets_as(Contents contents) {
  const auto stream = [contents](const Sink& sink) {
    std::size_t start = 0;
    for (const int dimension : grid_dimensions) {
      const std::size_t step = contents.mesh.nodes_per_element(dimension);
      generate<Offset>(sink, contents.element_count(dimension),
                       [=](std::size_t i) { return start + (i + 1) * step; });
      start += count_nodes(contents, dimension);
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
  for (const int dimension : grid_dimensions) count += contents.element_count(dimension);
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
    for (const int dimension : grid_dimensions) {
      if (dimension == 3) {
        contents.send_cells(send);
      } else {
        send(contents.mesh.elements(dimension).nodes);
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
    for (const int dimension : grid_dimensions) {
      generate<std::uint8_t>(
          sink, contents.element_count(dimension),
          [type = simplex_type(dimension, contents.mesh.order)](std::size_t) { return type; });
    }
  };
  return {"types", type_of<std::uint8_t>, count_cells(contents), 1, stream};
}

Array describe_cell_lists(const MeshData& mesh, int dimension) {
  const std::size_t length = mesh.nodes_per_element(dimension);
  const std::size_t count = mesh.element_count(dimension);
  const auto stream = [&nodes = mesh.elements(dimension).nodes, length, count](const Sink& sink) {
    generate<std::int32_t>(sink, count * (length + 1), [&](std::size_t i) -> std::size_t {
      const std::size_t cell = i / (length + 1);
      return i % (length + 1) == 0 ? length : nodes[i - cell - 1];
    });
  };
  return {"cells", type_of<std::int32_t>, count, static_cast<int>(length + 1), stream};
}

}  // namespace tetrefine::io::vtk
