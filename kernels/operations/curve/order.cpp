#include "kernels/operations/curve/order.hpp"

#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/mesh/second_order.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/round/settle.hpp"

namespace tetrefine::BACKEND {
namespace {

void share_out_to_ends(DeviceMesh& mesh, Span<const Byte> is_dropped) {
  Device& device = mesh.device;
  const Buffer<Simplex> listed = list_element_edges(mesh);
  const Span<const Simplex> edges = listed.view();
  const auto end_at = [=] DEVICE(Index i) -> Index { return edges[i / 2].values[i % 2]; };
  const Partition by_vertex = partition_by_key(
      device, tabulate<Index>(device, "order", 2 * edges.size(), end_at), mesh.points.size());
  const Span<const Index> ends = by_vertex.items.view();
  const Span<const Index> starts = by_vertex.offsets.view();
  const EdgeNodesView nodes = mesh.edge_nodes.view();
  for (DeviceField& field : mesh.vertex_attributes.fields()) {
    if (field.kind != FieldKind::extensive) continue;
    const Span<double> values = std::get<DeviceField::Reals>(field.values).span();
    const size_t width = field.width;
    for_each(device, "order", mesh.points.size(), [=] DEVICE(Index vertex) {
      for (Index i = starts[vertex]; i < starts[vertex + 1]; ++i) {
        const Index node = nodes.node_on(edges[ends[i] / 2]);
        for (size_t k = 0; k < width && is_dropped[node] != 0; ++k)
          values[vertex * width + k] += values[node * width + k] / 2;
      }
    });
  }
}

}  // namespace

Buffer<Byte> flag_corners_of_elements(DeviceMesh& mesh) {
  Buffer<Byte> result = zeros<Byte>(mesh.device, mesh.points.size());
  const Span<Byte> flags = result.span();
  const Span<const Cell> cells = mesh.cells.view();
  const Span<const Simplex> triangles = mesh.triangles.simplices.view();
  const Span<const Simplex> lines = mesh.lines.simplices.view();
  const size_t stored = triangles.size() + lines.size();
  for_each(mesh.device, "flag corners", stored + cells.size(), [=] DEVICE(Index i) {
    const Simplex corners = i < lines.size() ? lines[i]
                            : i < stored     ? triangles[i - lines.size()]
                                             : Simplex(cells[i - stored].vertices);
    for (int k = 0; k < vertex_count_of(corners); ++k) atomic_store(flags[corners[k]], 1);
  });
  return result;
}

void add_nodes(DeviceMesh& mesh, Buffer<Simplex> listed, Span<const Index> nodes) {
  Device& device = mesh.device;
  const Span<const Simplex> edges = listed.view();
  const auto is_new = [=] DEVICE(Index i) -> bool { return nodes.empty() || nodes[i] == no_index; };
  const Offsets<Index> added = lay_out<Index>(device, "order", edges.size(), is_new);
  const Span<const Index> rows_of_edges = added.starts.view();
  VertexRows rows{2, {device, 2 * size_t{added.total}}, {}};
  const Span<Index> ends = rows.sources.span();
  const Span<Point> positions = mesh.room_for_vertices(added.total);
  const Span<const Point> points = mesh.points.view();
  Buffer<Index> all = tabulate<Index>(device, "order", edges.size(), [=] DEVICE(Index i) {
    if (!is_new(i)) return nodes[i];
    const Index row = rows_of_edges[i];
    for (int k = 0; k < 2; ++k) ends[2 * size_t{row} + k] = edges[i][k];
    positions[row] = 0.5 * (points[edges[i][0]] + points[edges[i][1]]);
    return static_cast<Index>(points.size()) + row;
  });
  SimplexTable table(device, std::move(listed));
  mesh.change_vertices({std::move(rows)});
  mesh.edge_nodes = {std::move(table), std::move(all), {}};
  ++mesh.revision;
}

void raise_order(DeviceMesh& mesh) {
  const size_t corners = mesh.points.size();
  add_nodes(mesh, list_element_edges(mesh));
  for (DeviceField& field : mesh.vertex_attributes.fields()) {
    if (field.kind != FieldKind::extensive) continue;
    auto& values = std::get<DeviceField::Reals>(field.values);
    const size_t first = corners * field.width;
    mesh.device.fill_bytes(values.data() + first, 0, (values.size() - first) * sizeof(double));
  }
}

void lower_order(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const Buffer<Byte> corner_flags = flag_corners_of_elements(mesh);
  const Span<const Byte> is_corner = corner_flags.view();
  Buffer<Byte> node_flags = zeros<Byte>(device, is_corner.size());
  const Span<Byte> is_node = node_flags.span();
  const Span<const Index> nodes = mesh.edge_nodes.nodes.view();
  for_each(device, "order", nodes.size(), [=] DEVICE(Index i) {
    if (is_corner[nodes[i]] == 0) atomic_store(is_node[nodes[i]], 1);
  });
  const Span<const Simplex> points = mesh.tagged_points.simplices.view();
  const Buffer<Index> kept = select(device, "order", points.size(),
                                    [=] DEVICE(Index i) { return is_node[points[i][0]] == 0; });
  Buffer<Simplex> kept_points = gather(device, points, kept.view());
  Attributes kept_values = mesh.tagged_points.attributes.gathered(kept.view());
  StoredSimplices tagged_points(device, std::move(kept_points), std::move(kept_values));
  const Span<Index> fates = fates_of(mesh);
  share_out_to_ends(mesh, is_node);

  for_each(device, "order", fates.size(), [=] DEVICE(Index vertex) {
    if (is_node[vertex] != 0) fates[vertex] = fate::removed;
  });
  mesh.tagged_points = std::move(tagged_points);
  mesh.edge_nodes = {};
  mesh.has_removed_vertices = true;
  ++mesh.revision;
  compact(mesh);
}

}  // namespace tetrefine::BACKEND
