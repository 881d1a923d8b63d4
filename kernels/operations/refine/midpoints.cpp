#include "kernels/operations/refine/midpoints.hpp"

namespace tetrefine::BACKEND {

Midpoints make_midpoints(DeviceMesh& mesh, Buffer<Simplex> listed) {
  Device& device = mesh.device;
  const Span<const Simplex> edges = listed.view();
  if (const EdgeNodesView nodes = mesh.edge_nodes.view(); !nodes.empty()) {
    const auto node_on = [=] DEVICE(Index i) -> Index { return nodes.node_on(edges[i]); };
    return {tabulate<Index>(device, "midpoints", edges.size(), node_on),
            {.split_edges = std::move(listed)}};
  }
  VertexRows rows{2, {device, 2 * edges.size()}, {}};
  const Span<Index> ends = rows.sources.span();
  const Span<Point> positions = mesh.room_for_vertices(edges.size());
  const MeshView view = mesh.view();
  Buffer<Index> vertices = tabulate<Index>(device, "midpoints", edges.size(), [=] DEVICE(Index i) {
    const Simplex edge = edges[i];
    ends[2 * size_t{i}] = edge[0];
    ends[2 * size_t{i} + 1] = edge[1];
    positions[i] = view.midpoint(edge);
    return static_cast<Index>(view.points.size()) + i;
  });
  return {std::move(vertices), {{std::move(rows)}}};
}

}  // namespace tetrefine::BACKEND
