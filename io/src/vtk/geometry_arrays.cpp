#include <utility>

#include "vtk/arrays.hpp"
#include "vtk/cell_types.hpp"

namespace tetrefine::io::vtk {
namespace {

std::size_t count_cell_nodes(const MeshData& mesh) {
  std::size_t count = 0;
  for (const int dimension : grid_dimensions) count += mesh.elements(dimension).nodes.size();
  return count;
}

template <typename Offset>
Array offsets_as(const MeshData& mesh) {
  const auto stream = [&mesh](const Sink& sink) {
    std::size_t start = 0;
    for (const int dimension : grid_dimensions) {
      const std::size_t step = mesh.nodes_per_element(dimension);
      generate<Offset>(sink, mesh.element_count(dimension),
                       [=](std::size_t i) { return start + (i + 1) * step; });
      start += mesh.elements(dimension).nodes.size();
    }
  };
  return {"offsets", type_of<Offset>, count_cells(mesh), 1, stream};
}

}  // namespace

std::size_t count_cells(const MeshData& mesh) {
  std::size_t count = 0;
  for (const int dimension : grid_dimensions) count += mesh.element_count(dimension);
  return count;
}

Array describe_points(const MeshData& mesh) {
  static_assert(sizeof(Point) == 3 * sizeof(double));
  const auto stream = [&points = mesh.vertices](const Sink& sink) {
    sink(std::span(reinterpret_cast<const double*>(points.data()), 3 * points.size()));
  };
  return {"Points", type_of<double>, mesh.vertices.size(), 3, stream};
}

Array describe_connectivity(const MeshData& mesh) {
  static_assert(sizeof(Index) == sizeof(std::int32_t) &&
                std::in_range<std::int32_t>(max_mesh_size));
  const auto stream = [&mesh](const Sink& sink) {
    for (const int dimension : grid_dimensions) {
      const std::vector<Index>& nodes = mesh.elements(dimension).nodes;
      sink(std::span(reinterpret_cast<const std::int32_t*>(nodes.data()), nodes.size()));
    }
  };
  return {"connectivity", type_of<std::int32_t>, count_cell_nodes(mesh), 1, stream};
}

Array describe_offsets(const MeshData& mesh) {
  return std::in_range<std::int32_t>(count_cell_nodes(mesh)) ? offsets_as<std::int32_t>(mesh)
                                                             : offsets_as<std::int64_t>(mesh);
}

Array describe_types(const MeshData& mesh) {
  const auto stream = [&mesh](const Sink& sink) {
    for (const int dimension : grid_dimensions) {
      generate<std::uint8_t>(
          sink, mesh.element_count(dimension),
          [type = simplex_type(dimension, mesh.order)](std::size_t) { return type; });
    }
  };
  return {"types", type_of<std::uint8_t>, count_cells(mesh), 1, stream};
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
