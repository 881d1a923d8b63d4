#include "kernels/refine/quarter_stored.hpp"

#include "kernels/parallel/algorithms.hpp"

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

struct Quartering {
  SimplexTableView table;
  Span<const Index> to_cell_edge;
  Span<const Index> vertices;

  /// Calls `visit(child)` for each child of a triangle or a line.
  template <class Visit>
  DEVICE void for_each_child(const Simplex& parent, Visit visit) const {
    Simplex middles{no_index, no_index, no_index, no_index};
    for (int k = 0; k < (vertex_count_of(parent) == 3 ? 3 : 1); ++k) {
      const Index edge = to_cell_edge[table.find(side_of(parent, k))];
      if (edge != no_index) middles.set(k, vertices[edge]);
    }
    const unsigned split = ~middles.matches(no_index) & 7;
    if (split == 7) {
      for (int k = 0; k < 3; ++k) visit({parent[k], middles[k], middles[(k + 2) % 3], no_index});
      return visit(middles);
    }
    if (split == 0) return visit(parent);
    // One side or two. Of the first one's halves, only one has the second side.
    const int k = split == 5 ? 2 : lowest_bit(split);
    const int next = (k + 1) % 3;
    visit(parent.with(next, middles[k]));
    const Simplex half = parent.with(k, middles[k]);
    if (!has_bit(split, next)) return visit(half);
    visit(half.with((next + 1) % 3, middles[next]));
    visit(half.with(next, middles[next]));
  }
};

}  // namespace

StoredEdges::StoredEdges(DeviceMesh& mesh, Span<const Simplex> cell_edges)
    : device_(mesh.device),
      table_(device_, list_stored_edges(mesh)),
      to_cell_edge_(match_cell_edges(device_, table_.view(), cell_edges)) {}

StoredSimplices StoredEdges::quarter(const StoredSimplices& stored,
                                     Span<const Index> vertices) const {
  const Quartering quartering{table_.view(), to_cell_edge_.view(), vertices};
  const Span<const Simplex> parents = stored.simplices.view();
  const auto offsets = lay_out<Index>(device_, "count stored", parents.size(), [=] DEVICE(Index i) {
    Index count = 0;
    quartering.for_each_child(parents[i], [&](const Simplex& /*child*/) { ++count; });
    return count;
  });
  Buffer<Simplex> simplices(device_, offsets.total);
  Buffer<Index> sources(device_, offsets.total);
  const Span<const Index> starts = offsets.starts.view();
  const Span<Simplex> children = simplices.span();
  const Span<Index> child_to_parent = sources.span();
  for_each(device_, "split stored", parents.size(), [=] DEVICE(Index i) {
    Index next = starts[i];
    quartering.for_each_child(parents[i], [&](const Simplex& child) {
      children[next] = child;
      child_to_parent[next++] = i;
    });
  });
  return {device_, std::move(simplices), stored.attributes.gathered(sources.view())};
}

}  // namespace tetrefine::BACKEND
