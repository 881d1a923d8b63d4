// From the mesh on the device to `MeshData`.

#include <algorithm>
#include <limits>
#include <memory>

#include <sys/mman.h>

#include "engine/exchange.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// As `Buffer::to_host`, but into huge pages where the system grants them on request. Faulting
/// small pages in one by one takes several times as long as the copy.
template <class T>
std::vector<T> download_in_huge_pages(Device& device, const Buffer<T>& buffer) {
  constexpr size_t page_bytes = size_t{2} << 20;
  if (buffer.bytes() < 2 * page_bytes) return buffer.to_host();
  std::vector<T> values;
  try {
    values.reserve(buffer.size());
  } catch (const std::bad_alloc&) {
    return buffer.to_host();  // which words the error
  }
  void* start = values.data();
  size_t bytes = buffer.bytes();
  if (std::align(page_bytes, page_bytes, start, bytes) != nullptr) {
    ::madvise(start, bytes - bytes % page_bytes, MADV_HUGEPAGE);
  }
  values.resize(buffer.size());
  device.download(values.data(), buffer.data(), buffer.bytes());
  return values;
}

size_t nodes_per_element(const DeviceMesh& mesh, int dimension) {
  return dimension + 1 + (mesh.edge_nodes.view().empty() ? 0 : dimension * (dimension + 1) / 2);
}

/// `simplex_at(i)` gives the corners of element `i`.
template <class SimplexAt>
Buffer<Index> list_nodes(const DeviceMesh& mesh, int dimension, size_t count,
                         SimplexAt simplex_at) {
  const EdgeNodesView edge_nodes = mesh.edge_nodes.view();
  const size_t width = nodes_per_element(mesh, dimension);
  const int edges = static_cast<int>(width) - dimension - 1;
  Buffer<Index> result(mesh.device, count * width);
  const Span<Index> nodes = result.span();
  for_each(mesh.device, "nodes", count, [=] DEVICE(Index element) {
    const Simplex simplex = simplex_at(element);
    Index* next = &nodes[element * width];
    for (int k = 0; k <= dimension; ++k) *next++ = simplex[k];
    for (int k = 0; k < edges; ++k)
      *next++ = edge_nodes.node_on(subsimplex(simplex, corners_of_edge(k)));
  });
  return result;
}

Buffer<Index> list_cell_nodes(const DeviceMesh& mesh, size_t first, size_t count) {
  const Span<const Cell> cells = mesh.cells.view();
  return list_nodes(mesh, 3, count,
                    [=] DEVICE(Index i) -> Simplex { return cells[first + i].vertices; });
}

Elements download_attributes(Device& device, const Attributes& attributes) {
  return {.tags = download_in_huge_pages(device, attributes[Label::tag]),
          .fields = attributes.fields_to_host()};
}

Elements download_stored(const DeviceMesh& mesh, const StoredSimplices& stored, int dimension) {
  const Span<const Simplex> simplices = stored.simplices.view();
  const Buffer<Index> nodes = list_nodes(mesh, dimension, stored.attributes.count(),
                                         [=] DEVICE(Index i) -> Simplex { return simplices[i]; });
  Elements elements = download_attributes(mesh.device, stored.attributes);
  elements.nodes = download_in_huge_pages(mesh.device, nodes);
  return elements;
}

/// New vertices are numbered on from the highest number. `positions` are `Label::first_position`.
std::vector<std::int64_t> number_vertices(const std::vector<std::int64_t>& given,
                                          const Buffer<Index>& positions, size_t count) {
  if (given.empty() || (given.size() == count && positions.empty())) return given;
  const std::vector<Index> firsts = positions.to_host();
  std::int64_t highest = *std::max_element(given.begin(), given.end());
  std::vector<std::int64_t> numbers(count);
  for (size_t vertex = 0; vertex < count; ++vertex) {
    const size_t position = firsts.empty() ? vertex + 1 : firsts[vertex];
    if (position > 0 && position <= given.size()) {
      numbers[vertex] = given[position - 1];
    } else if (highest < std::numeric_limits<std::int64_t>::max()) {
      numbers[vertex] = ++highest;
    } else {
      throw InvalidInput("node " + std::to_string(*std::max_element(given.begin(), given.end())) +
                         " leaves no numbers for new nodes");
    }
  }
  return numbers;
}

}  // namespace

MeshData download_mesh(const DeviceMesh& mesh, MeshData host_part) {
  MeshData data = download_rest(mesh, std::move(host_part));
  data.vertices = download_in_huge_pages(mesh.device, mesh.points);
  data.cells.nodes =
      download_in_huge_pages(mesh.device, list_cell_nodes(mesh, 0, mesh.cells.size()));
  return data;
}

MeshData download_rest(const DeviceMesh& mesh, MeshData host_part) {
  MeshData data = std::move(host_part);
  data.vertex_numbers = number_vertices(
      data.vertex_numbers, mesh.vertex_attributes[Label::first_position], mesh.points.size());
  data.point_fields = mesh.vertex_attributes.fields_to_host();
  data.cells = download_attributes(mesh.device, mesh.cell_attributes);
  data.triangles = download_stored(mesh, mesh.triangles, 2);
  data.lines = download_stored(mesh, mesh.lines, 1);
  data.points = download_stored(mesh, mesh.tagged_points, 0);
  data.coordinate_epsilon = mesh.coordinate_epsilon;
  return data;
}

void download_vertices(const DeviceMesh& mesh, size_t first, std::span<Point> vertices) {
  mesh.device.download(vertices.data(), mesh.points.data() + first, vertices.size_bytes());
}

void download_cell_nodes(const DeviceMesh& mesh, size_t first, std::span<Index> nodes) {
  const Buffer<Index> listed =
      list_cell_nodes(mesh, first, nodes.size() / nodes_per_element(mesh, 3));
  mesh.device.download(nodes.data(), listed.data(), listed.bytes());
}

History download_history(const DeviceMesh& mesh) {
  return {mesh.cell_attributes[Label::origin].to_host(),
          mesh.cell_attributes[Label::round].to_host(),
          mesh.vertex_attributes[Label::round].to_host(),
          mesh.vertex_attributes[Label::bucket_size].to_host()};
}

}  // namespace tetrefine::BACKEND
