#include "engine/exchange.hpp"

#include <algorithm>
#include <limits>

#include "engine/check_data.hpp"
#include "kernels/mesh/second_order.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/words.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

Buffer<Index> upload_nodes(Device& device, const MeshData& data, int dimension) {
  const std::vector<Index>& given = data.elements(dimension).nodes;
  Buffer<Index> uploaded(device, given);
  const Span<const Index> nodes = uploaded.view();
  const size_t vertex_count = data.vertices.size();
  const size_t width = data.nodes_per_element(dimension);
  const Index stray = find_first(device, "validate", nodes.size() / width, [=] DEVICE(Index i) {
    bool found = false;
    for (size_t k = 0; k < width; ++k) found = found || nodes[i * width + k] >= vertex_count;
    return found;
  });
  if (stray == no_index) return uploaded;
  const Index* first = &given[stray * width];
  throw InvalidInput(detail::element_name(data, dimension, stray) + " has vertex " +
                     std::to_string(*std::max_element(first, first + width)) +
                     ", but there are only " + std::to_string(vertex_count) + " vertices");
}

/// Reads the corners of elements from their nodes.
struct CornersOf {
  Span<const Index> nodes;
  size_t width;
  int dimension;

  DEVICE Simplex operator()(Index element) const {
    const auto at = [&](int k) { return k <= dimension ? nodes[element * width + k] : no_index; };
    return {at(0), at(1), at(2), at(3)};
  }
};

Attributes upload_attributes(Device& device, const MeshData& data, int dimension) {
  const Elements& elements = data.elements(dimension);
  Attributes attributes(device, data.element_count(dimension), elements.fields);
  attributes[Label::tag] = {device, elements.tags};
  return attributes;
}

StoredSimplices upload_stored(Device& device, const MeshData& data, int dimension) {
  const Buffer<Index> nodes = upload_nodes(device, data, dimension);
  const CornersOf corners{nodes.view(), data.nodes_per_element(dimension), dimension};
  return {device, tabulate<Simplex>(device, "simplices", data.element_count(dimension), corners),
          upload_attributes(device, data, dimension)};
}

Buffer<Cell> upload_cells(Device& device, const MeshData& data) {
  const Buffer<Index> nodes = upload_nodes(device, data, 3);
  const CornersOf corners{nodes.view(), data.nodes_per_element(3), 3};
  return tabulate<Cell>(device, "cells", data.element_count(3), [=] DEVICE(Index cell) {
    return Cell{corners(cell), {}};
  });
}

/// `simplex_at(i)` gives the corners of element `i`.
template <class SimplexAt>
Elements download_elements(const DeviceMesh& mesh, const Attributes& attributes, int dimension,
                           SimplexAt simplex_at) {
  const EdgeNodesView edge_nodes = mesh.edge_nodes.view();
  const int edges = edge_nodes.empty() ? 0 : dimension * (dimension + 1) / 2;
  const size_t width = dimension + 1 + edges;
  Buffer<Index> result(mesh.device, attributes.count() * width);
  const Span<Index> nodes = result.span();
  for_each(mesh.device, "nodes", attributes.count(), [=] DEVICE(Index element) {
    const Simplex simplex = simplex_at(element);
    Index* next = &nodes[element * width];
    for (int k = 0; k <= dimension; ++k) *next++ = simplex[k];
    for (int k = 0; k < edges; ++k)
      *next++ = edge_nodes.node_on(subsimplex(simplex, corners_of_edge(k)));
  });
  return {result.to_host(), attributes[Label::tag].to_host(), {}, attributes.fields_to_host()};
}

Elements download_stored(const DeviceMesh& mesh, const StoredSimplices& stored, int dimension) {
  const Span<const Simplex> simplices = stored.simplices.view();
  return download_elements(mesh, stored.attributes, dimension,
                           [=] DEVICE(Index i) -> Simplex { return simplices[i]; });
}

/// New vertices are numbered on from the highest number.
void extend_numbers(std::vector<std::int64_t>& numbers, size_t count) {
  if (numbers.empty() || numbers.size() == count) return;
  std::int64_t highest = *std::max_element(numbers.begin(), numbers.end());
  if (highest > std::numeric_limits<std::int64_t>::max() - static_cast<std::int64_t>(count)) {
    throw InvalidInput("node " + std::to_string(highest) + " leaves no numbers for new nodes");
  }
  numbers.reserve(count);
  while (numbers.size() < count) numbers.push_back(++highest);
}

std::string list_cells(const std::vector<Index>& cells, const MeshData& data) {
  constexpr size_t most_named = 5;
  const size_t named = std::min(cells.size(), most_named);
  std::string list;
  for (size_t i = 0; i < named; ++i) {
    if (i > 0) list += i + 1 == cells.size() ? " and " : ", ";
    list += detail::element_name(data, 3, cells[i]);
  }
  if (named < cells.size()) list += " and " + std::to_string(cells.size() - named) + " more";
  return list;
}

std::string describe(const Defect& defect, const MeshData& data) {
  const std::string are = defect.cells.size() == 1 ? " is" : " are";
  switch (defect.kind) {
    case Defect::Kind::flat:
      return list_cells(defect.cells, data) + are + " flat, with four corners in one plane";
    case Defect::Kind::inverted:
      return list_cells(defect.cells, data) + are + " flat or inverted";
    case Defect::Kind::crowded_face:
      return list_cells(defect.cells_on_face, data) + " share one face, which only two cells can";
    case Defect::Kind::folded:
      return "the mesh is folded: " + list_cells(defect.cells_on_face, data) +
             " lie on the same side of their common face";
    case Defect::Kind::broken_link:
      break;
  }
  return list_cells(defect.cells, data) + are + " linked to the wrong neighbour";
}

}  // namespace

void refuse(const Defect& defect, const MeshData& data) {
  std::string message = describe(defect, data);
  if (!defect.cells_on_face.empty() && defect.cells.size() > defect.cells_on_face.size()) {
    message += " (" + std::to_string(defect.cells.size()) + " cells have such a face)";
  }
  throw InvalidMesh(message, defect.cells);
}

void check_coordinates(Device& device, Span<const Point> points,
                       const std::function<std::string(Index)>& name_of) {
  const Index stray = find_first(device, "validate", points.size(),
                                 [=] DEVICE(Index i) { return !is_in_range(points[i]); });
  if (stray == no_index) return;
  Point point{};
  device.download(&point, points.data() + stray, sizeof(point));
  throw InvalidInput(name_of(stray) + " is at " + in_words(point) +
                     ", but coordinates must be finite and at most " + in_words(max_coordinate) +
                     " in magnitude");
}

DeviceMesh upload_mesh(Device& device, const MeshData& data) {
  const Device::Phase phase(device, "build");
  DeviceMesh mesh{.device = device,
                  .points = {device, data.vertices},
                  .vertex_attributes = {device, data.vertices.size(), data.point_fields},
                  .cells = upload_cells(device, data),
                  .cell_attributes = upload_attributes(device, data, 3),
                  .triangles = upload_stored(device, data, 2),
                  .lines = upload_stored(device, data, 1),
                  .coordinate_epsilon = data.coordinate_epsilon};
  for (const Tag& tag : data.tags) mesh.tag_to_region.push_back(tag.region());
  upload_nodes(device, data, 0);
  if (data.order == 2) {
    mesh.edge_nodes =
        collect_edge_nodes(device,
                           {upload_nodes(device, data, 1), upload_nodes(device, data, 2),
                            upload_nodes(device, data, 3)},
                           data.vertices.size());
  }
  mesh.check_fits(static_cast<double>(mesh.points.size()), static_cast<double>(mesh.cells.size()));
  check_coordinates(device, mesh.points.view(),
                    [&](Index vertex) { return detail::vertex_name(data, vertex); });
  if (const auto defect = orient_and_link(device, mesh.points.view(), mesh.cells.span())) {
    refuse(*defect, data);
  }
  mesh.pinched_edges = find_pinched_edges(device, mesh.cells.view(), mesh.points.size());
  device.synchronize();
  return mesh;
}

MeshData host_part_of(const MeshData& data) {
  MeshData part{.vertex_numbers = data.vertex_numbers,
                .points = data.points,
                .order = data.order,
                .tags = data.tags,
                .groups = data.groups,
                .coordinate_epsilon = data.coordinate_epsilon};
  part.points.numbers.clear();
  return part;
}

MeshData download_mesh(DeviceMesh& mesh, MeshData host_part) {
  add_missing_edge_nodes(mesh);
  const Span<const Cell> cells = mesh.cells.view();
  MeshData data = std::move(host_part);
  data.vertices = mesh.points.to_host();
  extend_numbers(data.vertex_numbers, data.vertices.size());
  data.point_fields = mesh.vertex_attributes.fields_to_host();
  data.cells = download_elements(mesh, mesh.cell_attributes, 3,
                                 [=] DEVICE(Index i) -> Simplex { return cells[i].vertices; });
  data.triangles = download_stored(mesh, mesh.triangles, 2);
  data.lines = download_stored(mesh, mesh.lines, 1);
  return data;
}

}  // namespace tetrefine::BACKEND
