#include "kernels/operations/remesh/moves.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/round/commit.hpp"

namespace tetrefine::BACKEND {
namespace {

VertexChange vertices_of_moves(Device& device, Span<const Move> won) {
  VertexRows rows{4, {device, 4 * won.size()}, {device, 4 * won.size()}};
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  Buffer<Index> moved = tabulate<Index>(device, "weights", won.size(), [=] DEVICE(Index i) {
    for (int k = 0; k < 4; ++k) {
      sources[4 * size_t{i} + k] = won[i].carrier[k];
      weights[4 * size_t{i} + k] = won[i].weights[k];
    }
    return won[i].seed.vertex;
  });
  return {std::move(rows), std::move(moved)};
}

Buffer<Index> cells_of_moves(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                             Span<const Move> won) {
  Device& device = mesh.device;
  const auto offsets = lay_out<Index>(device, "count cells", won.size(),
                                      [=] DEVICE(Index i) { return won[i].bucket_size; });
  Buffer<Index> listed(device, offsets.total);
  const Span<const Index> starts = offsets.starts.view();
  const Span<Index> slots = listed.span();
  for_each_team(device, "count cells", won.size(), [=] DEVICE(const Team& team, Index i) {
    const Span<const Index> cells = buckets[winners[i]];
    for (Index k = team.lane; k < cells.size(); k += Team::size) slots[starts[i] + k] = cells[k];
  });
  return listed;
}

/// Only their real fields change.
StoredChange move_stored(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                         Span<const Move> won) {
  if (!mesh.triangles.attributes.has_real_fields() && !mesh.lines.attributes.has_real_fields())
    return {};
  const Span<const Point> points = mesh.points.view();
  return edit_stored(
      mesh, buckets, winners,
      [=] DEVICE(Index winner) -> Simplex { return lone_vertex(won[winner].seed.vertex); },
      [=] DEVICE(const Simplex& simplex, const SimplexTableView& moved) -> StoredEdit {
        const auto [corner, winner] = find_pivot(simplex, moved);
        return StoredEdit::replacement(
            simplex, winner,
            corners_at(points, simplex).with(lowest_bit(corner), won[winner].position));
      });
}

void write_positions(DeviceMesh& mesh, Span<const Move> won) {
  const Span<Point> points = mesh.points.span();
  for_each(mesh.device, "move vertices", won.size(),
           [=] DEVICE(Index i) { points[won[i].seed.vertex] = won[i].position; });
}

}  // namespace

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Move> moves) {
  return list_stars(device, mesh, moves, false);
}

Buffer<Index> make_moves(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                         Span<const Move> won) {
  Buffer<Index> cells = cells_of_moves(mesh, buckets, winners, won);
  VertexEdit vertices{vertices_of_moves(mesh.device, won)};
  StoredChange stored = move_stored(mesh, buckets, winners, won);
  commit(mesh,
         {{CellEdit::Kind::move, mesh.cells.size(), cells.view()},
          std::move(vertices),
          std::move(stored)},
         [&] { write_positions(mesh, won); });
  return cells;
}

}  // namespace tetrefine::BACKEND
