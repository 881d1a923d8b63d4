#include "kernels/check/connections.hpp"

#include "kernels/check/disjoint_sets.hpp"

namespace tetrefine::BACKEND {

Buffer<Index> find_pieces(Device& device, Span<const Cell> cells, Span<const Index> tags) {
  Buffer<Index> parents = sequence(device, cells.size());
  const DisjointSets pieces{parents.span()};
  for_each(device, "pieces", cells.size(), [=] DEVICE(Index cell) {
    for (const HalfFace face : cells[cell].neighbours.values) {
      const Index other = cell_of(face);
      if (other < cell && (tags.empty() || tags[other] == tags[cell])) pieces.join(cell, other);
    }
  });
  return tabulate<Index>(device, "pieces", cells.size(),
                         [=] DEVICE(Index cell) { return pieces.root_of(cell); });
}

size_t count_pieces(Device& device, const MeshView& mesh) {
  const Buffer<Index> found = find_pieces(device, mesh.cells);
  const Span<const Index> firsts = found.view();
  const auto is_first = [=] DEVICE(Index cell) -> bool { return firsts[cell] == cell; };
  return select(device, "pieces", firsts.size(), is_first).size();
}

Buffer<Index> join_vertices(const DeviceMesh& mesh) {
  Buffer<Index> parents = sequence(mesh.device, mesh.points.size());
  const DisjointSets bodies{parents.span()};
  const Span<const Cell> cells = mesh.cells.view();
  for_each(mesh.device, "pieces", cells.size(), [=] DEVICE(Index cell) {
    const Simplex corners = cells[cell].vertices;
    for (int k = 1; k < 4; ++k) bodies.join(corners[0], corners[k]);
  });
  return tabulate<Index>(mesh.device, "pieces", parents.size(),
                         [=] DEVICE(Index vertex) { return bodies.root_of(vertex); });
}

Buffer<Index> find_unused_vertices(DeviceMesh& whole) {
  Device& device = whole.device;
  const MeshView mesh = whole.view();
  Buffer<Byte> flags = all_ones<Byte>(device, mesh.points.size());
  const Span<Byte> is_unused = flags.span();
  for_each(device, "unused vertices", mesh.cells.size(), [=] DEVICE(Index cell) {
    for (int k = 0; k < static_cast<int>(mesh.nodes_per_cell()); ++k) {
      Byte& flag = is_unused[mesh.node_of(cell, k)];
      if (atomic_load(flag) != 0) atomic_store(flag, 0);
    }
  });
  for (const CarriedCells& carried : whole.others) {
    const Span<const Index> nodes = carried.nodes.view();
    for_each(device, "unused vertices", nodes.size(),
             [=] DEVICE(Index i) { atomic_store(is_unused[nodes[i]], 0); });
  }
  return flagged_positions(device, flags.view());
}

}  // namespace tetrefine::BACKEND
