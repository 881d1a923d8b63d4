#include "kernels/query/edges.hpp"

#include "kernels/topology/shell.hpp"

namespace tetrefine::BACKEND {

Buffer<Word> list_edges(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  Buffer<Byte> masks(mesh.device, view.cells.size());
  const Span<Byte> owned = masks.span();
  // An edge belongs to the first of its cells.
  const auto offsets = lay_out<Word>(mesh.device, "edges", owned.size(), [=] DEVICE(Index cell) {
    unsigned mask = 0;
    NO_UNROLL
    for (int k = 0; k < 6; ++k) {
      const Simplex edge = subsimplex(view.cells[cell].vertices, corners_of_edge(k));
      if (visit_shell(view, cell, edge, [&](Index other, const Cell&) { return other >= cell; }))
        mask |= 1U << k;
    }
    owned[cell] = static_cast<Byte>(mask);
    return static_cast<Word>(count_bits(mask));
  });
  Buffer<Word> result(mesh.device, offsets.total);
  const Span<const Word> starts = offsets.starts.view();
  const Span<Word> edges = result.span();
  for_each(mesh.device, "edges", owned.size(), [=] DEVICE(Index cell) {
    Word next = starts[cell];
    for (unsigned left = owned[cell]; left != 0; left &= left - 1) {
      const Simplex edge = subsimplex(view.cells[cell].vertices, corners_of_edge(lowest_bit(left)));
      edges[next++] = edge_key(edge[0], edge[1]);
    }
  });
  return result;
}

Partition neighbours_by_vertex(DeviceMesh& mesh) {
  const Buffer<Word> listed = list_edges(mesh);
  const Span<const Word> edges = listed.view();
  const auto end_at = [=] DEVICE(Index i) -> Index {
    return i % 2 == 0 ? low_half(edges[i / 2]) : high_half(edges[i / 2]);
  };
  Partition result =
      partition_by_key(mesh.device, tabulate<Index>(mesh.device, "edges", 2 * edges.size(), end_at),
                       mesh.points.size());
  const Span<Index> items = result.items.span();
  for_each(mesh.device, "edges", items.size(),
           [=] DEVICE(Index i) { items[i] = end_at(items[i] ^ 1); });
  return result;
}

}  // namespace tetrefine::BACKEND
