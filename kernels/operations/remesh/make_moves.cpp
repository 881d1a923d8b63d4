#include "kernels/operations/remesh/moves.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/round/commit.hpp"

namespace tetrefine::BACKEND {
namespace {

VertexChange vertices_of_moves(Device& device, Span<const Move> won, Span<Point> positions) {
  VertexRows rows{4, {device, 4 * won.size()}, {device, 4 * won.size()}};
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  Buffer<Index> moved = tabulate<Index>(device, "weights", won.size(), [=] DEVICE(Index i) {
    for (int k = 0; k < 4; ++k) {
      sources[4 * size_t{i} + k] = won[i].carrier[k];
      weights[4 * size_t{i} + k] = won[i].weights[k];
    }
    positions[i] = won[i].position;
    return won[i].seed.vertex;
  });
  return {std::move(rows), std::move(moved)};
}

Buffer<Index> cells_of_moves(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners) {
  Device& device = mesh.device;
  const auto offsets = lay_out<Index>(device, "count cells", winners.size(), [=] DEVICE(Index i) {
    return buckets.ranges[winners[i]].size;
  });
  Buffer<Index> listed(device, offsets.total);
  const Span<const Index> starts = offsets.starts.view();
  const Span<Index> slots = listed.span();
  for_each_team(device, "count cells", winners.size(), [=] DEVICE(const Team& team, Index i) {
    const Span<const Index> cells = buckets[winners[i]];
    for (Index k = team.lane; k < cells.size(); k += Team::size) slots[starts[i] + k] = cells[k];
  });
  return listed;
}

/// Only their real fields change.
StoredChange move_stored(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                         Span<const Index> vertices, Span<const Point> positions) {
  if (!mesh.triangles.attributes.has_real_fields() && !mesh.lines.attributes.has_real_fields())
    return {};
  const Span<const Point> points = mesh.points.view();
  return edit_stored(
      mesh, buckets, winners,
      [=] DEVICE(Index winner) -> Simplex { return lone_vertex(vertices[winner]); },
      [=] DEVICE(const Simplex& simplex, const SimplexTableView& moved) -> StoredEdit {
        const auto [corner, winner] = find_pivot(simplex, moved);
        return StoredEdit::replacement(
            simplex, winner,
            corners_at(points, simplex).with(lowest_bit(corner), positions[winner]));
      });
}

}  // namespace

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Move> moves) {
  return list_stars(device, mesh, moves, false);
}

Buffer<Index> move_vertices(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                            Span<const Point> positions, VertexChange change) {
  Buffer<Index> cells = cells_of_moves(mesh, buckets, winners);
  const Span<const Index> moved = change.moved.view();
  StoredChange stored = move_stored(mesh, buckets, winners, moved, positions);
  VertexEdit vertices{std::move(change)};
  commit(mesh,
         {{CellEdit::Kind::move, mesh.cells.size(), cells.view()},
          std::move(vertices),
          std::move(stored)},
         [&] { scatter(mesh.device, positions, moved, mesh.points.span()); });
  return cells;
}

Buffer<Index> make_moves(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                         Span<const Move> won) {
  Buffer<Point> positions(mesh.device, won.size());
  return move_vertices(mesh, buckets, winners, positions.view(),
                       vertices_of_moves(mesh.device, won, positions.span()));
}

}  // namespace tetrefine::BACKEND
