#include "kernels/topology/pinched_edges.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Each fan ends in two boundary faces, so a pinched edge is on more than two.
Buffer<Word> edges_on_many_boundary_faces(Device& device, Span<const Cell> cells,
                                          size_t vertex_count) {
  const Buffer<Index> boundary =
      select(device, "boundary faces", 4 * cells.size(), [=] DEVICE(HalfFace face) {
        return cells[cell_of(face)].neighbours.values[face_of(face)] == no_index;
      });
  const Span<const HalfFace> faces = boundary.view();
  Buffer<Word> keys =
      tabulate<Word>(device, "boundary edges", 3 * faces.size(), [=] DEVICE(Index i) {
        const HalfFace face = faces[i / 3];
        const Simplex corners = face_vertices(cells[cell_of(face)].vertices, face_of(face));
        return edge_key(corners[static_cast<int>(i % 3)], corners[static_cast<int>((i + 1) % 3)]);
      });
  Buffer<Index> unused = sequence(device, keys.size());
  sort_by_key(device, keys, unused, 32 + bit_width(vertex_count));
  const Span<const Word> edges = keys.view();
  const Buffer<Index> thirds = select(device, "pinched edges", edges.size(), [=] DEVICE(Index i) {
    return i >= 2 && edges[i - 2] == edges[i] && (i == 2 || edges[i - 3] != edges[i]);
  });
  return gather(device, edges, thirds.view());
}

struct EdgeSet {
  Span<const Word> keys;
  /// Whether each vertex ends one of the edges, which spares nearly all searches.
  Span<const Byte> is_end;

  /// Calls `visit(key)` for each edge of the cell that is in the set.
  template <class Visit>
  DEVICE void for_each_in(const Simplex& cell, Visit visit) const {
    for (int edge = 0; edge < 6; ++edge) {
      const Index a = cell[edge_corner(edge, 0)];
      const Index b = cell[edge_corner(edge, 1)];
      if (is_end[a] == 0 || is_end[b] == 0) continue;
      const Word key = edge_key(a, b);
      const size_t at = partition_point(keys.size(), [&](size_t i) { return keys[i] < key; });
      if (at < keys.size() && keys[at] == key) visit(key);
    }
  }
};

}  // namespace

PinchedEdges find_pinched_edges(Device& device, Span<const Cell> cells, size_t vertex_count) {
  const Buffer<Word> keys = edges_on_many_boundary_faces(device, cells, vertex_count);
  if (keys.empty()) return {};

  Buffer<Byte> ends = zeros<Byte>(device, vertex_count);
  const EdgeSet pinched{keys.view(), ends.view()};
  const Span<Byte> is_end = ends.span();
  for_each(device, "pinched ends", keys.size(), [=] DEVICE(Index i) {
    atomic_store(is_end[high_half(pinched.keys[i])], 1);
    atomic_store(is_end[low_half(pinched.keys[i])], 1);
  });

  const auto offsets = lay_out<Index>(device, "count pinched", cells.size(), [=] DEVICE(Index c) {
    Index count = 0;
    pinched.for_each_in(cells[c].vertices, [&](Word /*key*/) { ++count; });
    return count;
  });
  PinchedEdges result{{device, offsets.total}, {device, offsets.total}};
  const Span<const Index> starts = offsets.starts.view();
  const Span<Word> pair_edges = result.edges.span();
  const Span<Index> pair_cells = result.cells.span();
  for_each(device, "list pinched", cells.size(), [=] DEVICE(Index cell) {
    Index pair = starts[cell];
    if (pair == starts[cell + 1]) return;
    pinched.for_each_in(cells[cell].vertices, [&](Word key) {
      pair_edges[pair] = key;
      pair_cells[pair++] = cell;
    });
  });
  sort_by_key(device, result.edges, result.cells, 32 + bit_width(vertex_count));
  return result;
}

}  // namespace tetrefine::BACKEND
