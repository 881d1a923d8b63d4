#include "kernels/operations/refine/quarter_stored.hpp"

#include "kernels/rewrite/split_stored.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Side `k` runs from corner `k` to the next.
DEVICE Simplex side_of(const Simplex& simplex, int k) {
  return edge_between(simplex[k], simplex[(k + 1) % 3]);
}

Buffer<Simplex> list_stored_edges(DeviceMesh& mesh) {
  const Span<const Simplex> lines = mesh.lines.simplices.view();
  const Span<const Simplex> triangles = mesh.triangles.simplices.view();
  const size_t sides = 3 * triangles.size();
  return tabulate<Simplex>(mesh.device, "stored edges", sides + lines.size(), [=] DEVICE(Index i) {
    return i < sides ? side_of(triangles[i / 3], static_cast<int>(i % 3))
                     : side_of(lines[i - sides], 0);
  });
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
  const auto all_of = [&](const StoredSimplices& stored) {
    return sequence(mesh_.device, stored.simplices.size());
  };
  return {edit_list(mesh_, mesh_.triangles, all_of(mesh_.triangles).view(), edit_of),
          edit_list(mesh_, mesh_.lines, all_of(mesh_.lines).view(), edit_of)};
}

}  // namespace tetrefine::BACKEND
