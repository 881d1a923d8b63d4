#include "kernels/refine/midpoints.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

Buffer<Index> nodes_on(Device& device, EdgeNodesView nodes, Span<const Simplex> edges) {
  return tabulate<Index>(device, "midpoints", edges.size(),
                         [=] DEVICE(Index i) { return nodes.node_on(edges[i]); });
}

/// Returns the new vertices.
Buffer<Index> halve(DeviceMesh& mesh, Span<const Simplex> edges, Span<Index> ends) {
  const Span<Point> positions = mesh.room_for_vertices(edges.size());
  const MeshView view = mesh.view();
  return tabulate<Index>(mesh.device, "midpoints", edges.size(), [=] DEVICE(Index i) {
    const Simplex edge = edges[i];
    ends[2 * size_t{i}] = edge[0];
    ends[2 * size_t{i} + 1] = edge[1];
    positions[i] = view.midpoint(edge);
    return static_cast<Index>(view.points.size()) + i;
  });
}

}  // namespace

Midpoints::Midpoints(DeviceMesh& mesh, Buffer<Simplex> edges) : mesh_(mesh) {
  Device& device = mesh.device;
  if (mesh.edge_nodes.empty()) {
    rows_ = {2, {device, 2 * edges.size()}, {}};
    vertices_ = halve(mesh, edges.view(), rows_.sources.span());
  } else {
    vertices_ = nodes_on(device, mesh.edge_nodes.view(), edges.view());
    edges_ = std::move(edges);
  }
}

void Midpoints::add_to_mesh() {
  mesh_.add_vertices(std::move(rows_));
  mesh_.edge_nodes.split_edges = std::move(edges_);
}

}  // namespace tetrefine::BACKEND
