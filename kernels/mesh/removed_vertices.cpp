#include "kernels/mesh/removed_vertices.hpp"

namespace tetrefine::BACKEND {
namespace {

StoredSimplices renumber_stored(Device& device, const StoredSimplices& stored,
                                Span<const Index> numbers) {
  const Span<const Simplex> simplices = stored.simplices.view();
  StoredSimplices result(
      device,
      tabulate<Simplex>(device, "renumber", simplices.size(),
                        [=] DEVICE(Index i) { return renumbered(simplices[i], numbers); }),
      stored.attributes.repeated(1));
  result.has_strays = stored.has_strays;
  return result;
}

Frozen renumber_frozen(Device& device, FrozenView old, Span<const Index> kept,
                       Span<const Index> numbers) {
  if (old.empty()) return {};
  Buffer<Byte> vertices = tabulate<Byte>(device, "renumber", kept.size(),
                                         [=] DEVICE(Index i) { return old.has(kept[i]) ? 1 : 0; });
  const Span<const Simplex> keys = old.simplices.keys;
  SimplexTable simplices(device,
                         tabulate<Simplex>(device, "renumber", keys.size(), [=] DEVICE(Index i) {
                           return sorted(renumbered(keys[i], numbers));
                         }));
  return {std::move(vertices), std::move(simplices)};
}

}  // namespace

Span<Index> fates_of(DeviceMesh& mesh) {
  Buffer<Index>& fates = mesh.vertex_attributes[Label::fate];
  if (fates.empty()) fates = zeros<Index>(mesh.device, mesh.points.size());
  return fates.span();
}

void drop_removed_vertices(DeviceMesh& mesh) {
  if (!mesh.has_removed_vertices) return;
  Device& device = mesh.device;
  const Span<const Index> fates = mesh.vertex_attributes[Label::fate].view();
  const auto is_kept = [=] DEVICE(Index vertex) -> bool { return fates[vertex] != fate::removed; };
  Buffer<Index> kept = select(device, "renumber", fates.size(), is_kept);
  const Offsets<Index> before = lay_out<Index>(device, "renumber", fates.size(), is_kept);
  keep_vertices(mesh, std::move(kept), before.starts.view());
}

void keep_vertices(DeviceMesh& mesh, Buffer<Index> kept, Span<const Index> numbers) {
  Device& device = mesh.device;
  Buffer<Point> points = gather(device, mesh.points.view(), kept.view());
  Attributes attributes = mesh.vertex_attributes.gathered(kept.view());
  std::vector<StoredSimplices> lists;
  for (size_t k = 0; k < mesh.edited_list_count(); ++k)
    lists.push_back(renumber_stored(device, mesh.edited_list(k), numbers));
  StoredSimplices tagged_points = renumber_stored(device, mesh.tagged_points, numbers);
  const EdgeNodesView nodes = mesh.edge_nodes.view();
  EdgeNodes edge_nodes;
  if (!nodes.empty()) {
    const auto edge_at = [=] DEVICE(Index i) -> Simplex {
      return sorted(renumbered(nodes.edges.keys[i], numbers));
    };
    edge_nodes.edges = {device, tabulate<Simplex>(device, "renumber", nodes.nodes.size(), edge_at)};
    edge_nodes.nodes = gather(device, numbers, nodes.nodes);
  }
  Frozen frozen = renumber_frozen(device, mesh.frozen.view(), kept.view(), numbers);
  std::vector<CarriedCells> others;
  for (const auto& [block, old] : mesh.others)
    others.push_back({block, gather(device, numbers, old.view())});
  if (mesh.journal) mesh.journal->make_room();

  const Span<Cell> cells = mesh.cells.span();
  for_each(device, "renumber", cells.size(), [=] DEVICE(Index cell) {
    cells[cell].vertices = renumbered(cells[cell].vertices, numbers);
  });
  mesh.points = std::move(points);
  mesh.vertex_attributes = std::move(attributes);
  for (size_t k = 0; k < lists.size(); ++k) mesh.edited_list(k) = std::move(lists[k]);
  mesh.tagged_points = std::move(tagged_points);
  mesh.edge_nodes = std::move(edge_nodes);
  mesh.frozen = std::move(frozen);
  mesh.others = std::move(others);
  if (mesh.journal) mesh.journal->vertex_changes.push_back({.kept = std::move(kept)});
  mesh.has_removed_vertices = false;
  mesh.pinched_edges_are_stale = true;
}

}  // namespace tetrefine::BACKEND
