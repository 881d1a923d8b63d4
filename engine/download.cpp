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
  return {download_in_huge_pages(mesh.device, result),
          download_in_huge_pages(mesh.device, attributes[Label::tag]),
          {},
          attributes.fields_to_host()};
}

Elements download_stored(const DeviceMesh& mesh, const StoredSimplices& stored, int dimension) {
  const Span<const Simplex> simplices = stored.simplices.view();
  return download_elements(mesh, stored.attributes, dimension,
                           [=] DEVICE(Index i) -> Simplex { return simplices[i]; });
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

MeshData download_mesh(DeviceMesh& mesh, MeshData host_part) {
  const Span<const Cell> cells = mesh.cells.view();
  MeshData data = std::move(host_part);
  data.vertices = download_in_huge_pages(mesh.device, mesh.points);
  data.vertex_numbers = number_vertices(
      data.vertex_numbers, mesh.vertex_attributes[Label::first_position], data.vertices.size());
  data.point_fields = mesh.vertex_attributes.fields_to_host();
  data.cells = download_elements(mesh, mesh.cell_attributes, 3,
                                 [=] DEVICE(Index i) -> Simplex { return cells[i].vertices; });
  data.triangles = download_stored(mesh, mesh.triangles, 2);
  data.lines = download_stored(mesh, mesh.lines, 1);
  data.points = download_stored(mesh, mesh.tagged_points, 0);
  data.coordinate_epsilon = mesh.coordinate_epsilon;
  return data;
}

History download_history(const DeviceMesh& mesh) {
  return {mesh.cell_attributes[Label::origin].to_host(),
          mesh.cell_attributes[Label::round].to_host(),
          mesh.vertex_attributes[Label::round].to_host(),
          mesh.vertex_attributes[Label::bucket_size].to_host()};
}

}  // namespace tetrefine::BACKEND
