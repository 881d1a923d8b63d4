#include "kernels/query/node_lists.hpp"

#include "kernels/device/for_each.hpp"

namespace tetrefine::BACKEND {
namespace {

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

}  // namespace

size_t nodes_per_element(const DeviceMesh& mesh, int dimension) {
  return dimension + 1 + (mesh.edge_nodes.view().empty() ? 0 : dimension * (dimension + 1) / 2);
}

Buffer<Index> list_cell_nodes(const DeviceMesh& mesh, size_t first, size_t count) {
  const Span<const Cell> cells = mesh.cells.view();
  return list_nodes(mesh, 3, count,
                    [=] DEVICE(Index i) -> Simplex { return cells[first + i].vertices; });
}

Buffer<Index> list_stored_nodes(const DeviceMesh& mesh, const StoredSimplices& stored,
                                int dimension) {
  const Span<const Simplex> simplices = stored.simplices.view();
  return list_nodes(mesh, dimension, simplices.size(),
                    [=] DEVICE(Index i) -> Simplex { return simplices[i]; });
}

}  // namespace tetrefine::BACKEND
