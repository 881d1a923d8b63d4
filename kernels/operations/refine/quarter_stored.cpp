#include "kernels/operations/refine/quarter_stored.hpp"

#include "kernels/rewrite/split_stored.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Side `k` runs from corner `k` to the next.
DEVICE Simplex side_of(const Simplex& simplex, int k) {
  return edge_between(simplex[k], simplex[(k + 1) % 3]);
}

Buffer<Simplex> list_stored_edges(DeviceMesh& mesh) {
  Buffer<Simplex> result(mesh.device, 0);
  for (size_t k = 0; k < mesh.edited_list_count(); ++k) {
    const Span<const Simplex> simplices = mesh.edited_list(k).simplices.view();
    const Index sides = k % 2 == 0 ? 3 : 1;
    const size_t first = result.size();
    result.resize(first + sides * simplices.size());
    const Span<Simplex> edges = result.span();
    for_each(mesh.device, "stored edges", edges.size() - first, [=] DEVICE(Index i) {
      edges[first + i] = side_of(simplices[i / sides], static_cast<int>(i % sides));
    });
  }
  return result;
}

Buffer<Index> match_cell_edges(Device& device, SimplexTableView table, Span<const Simplex> edges) {
  Buffer<Index> result = all_ones<Index>(device, table.keys.size());
  const Span<Index> matches = result.span();
  for_each(device, "stored edges", matches.empty() ? 0 : edges.size(), [=] DEVICE(Index i) {
    const Index entry = table.find(edges[i]);
    if (entry != no_index) matches[entry] = i;
  });
  return result;
}

}  // namespace

StoredEdges::StoredEdges(DeviceMesh& mesh, Span<const Simplex> cell_edges)
    : mesh_(mesh),
      table_(mesh.device, list_stored_edges(mesh)),
      to_cell_edge_(match_cell_edges(mesh.device, table_.view(), cell_edges)) {}

StoredChange StoredEdges::quarter(Span<const Index> vertices) const {
  const SimplexTableView table = table_.view();
  const Span<const Index> to_cell_edge = to_cell_edge_.view();
  const auto edit_of = [=] DEVICE(const Simplex& parent) -> StoredEdit {
    const auto middle_of = [&](const Simplex& part) {
      const Index entry = vertex_count_of(part) == 2 ? table.find(part) : no_index;
      const Index edge = entry == no_index ? no_index : to_cell_edge[entry];
      return edge == no_index ? no_index : vertices[edge];
    };
    const Simplex middles{middle_of(side_of(parent, 0)), middle_of(side_of(parent, 1)),
                          middle_of(side_of(parent, 2)), no_index};
    if (middles.matches(no_index) != 8) return split_simplex(parent, middle_of);
    const auto corner = [&](int k) {
      return Simplex{parent[k], middles[k], middles[(k + 2) % 3], no_index};
    };
    return {{corner(0), corner(1), corner(2), middles}, 4};
  };
  StoredChange change;
  for (size_t k = 0; k < mesh_.edited_list_count(); ++k) {
    StoredSimplices& list = mesh_.edited_list(k);
    change[k] =
        edit_list(mesh_, list, sequence(mesh_.device, list.simplices.size()).view(), edit_of);
  }
  return change;
}

}  // namespace tetrefine::BACKEND
