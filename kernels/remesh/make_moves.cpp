#include "kernels/remesh/moves.hpp"
#include "kernels/remesh/proposals.hpp"
#include "kernels/round/bucket_mix.hpp"
#include "kernels/round/history.hpp"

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

/// Each cell is its own source, so none are listed unless values are mixed.
CellChange cells_of_moves(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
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
  CellChange change{{}, std::move(listed), mesh.cells.size(), {}};
  if (!mesh.mixes_cell_values()) return change;
  change.sources = change.slots.clone();

  const MeshView view = mesh.view();
  const auto count = [=] DEVICE(Index i) -> Word {
    return pack(won[i].bucket_size, won[i].bucket_size);
  };
  const auto moved_cell = [=] DEVICE(Index i, Index k) -> Portion {
    const Index cell = slots[starts[i] + k];
    const int corner = view.cells[cell].vertices.find(won[i].seed.vertex);
    return {cell, view.tag_of(cell),
            estimate_orientation(view.tetrahedron(cell).with(corner, won[i].position)).value};
  };
  change.mix = mix_of_buckets(device, view, buckets, winners, count, moved_cell);
  return change;
}

std::optional<StoredSimplices> move_stored(DeviceMesh& mesh, const StoredSimplices& stored,
                                           Span<const Move> won) {
  if (stored.simplices.empty() || !stored.attributes.has_real_fields()) return std::nullopt;
  const Buffer<Index> found = vertex_to_winner(mesh, won);
  const Span<const Index> winners = found.view();
  const Span<const Point> points = mesh.points.view();
  return edit_stored(mesh, stored, won.size(), [=] DEVICE(const Simplex& simplex) -> StoredEdit {
    const int corner = corner_with_winner(simplex, winners);
    if (corner < 0) return {};
    const Index winner = winners[simplex[corner]];
    return {
        simplex, winner,
        size_of_stored(corners_at(points, simplex).with(corner, won[winner].position), simplex)};
  });
}

}  // namespace

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Move> moves) {
  return list_stars(device, mesh, moves, false);
}

Motion::Motion(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
               Span<const Move> won)
    : mesh_(mesh),
      won_(won),
      vertices_(vertices_of_moves(mesh.device, won)),
      cells_(cells_of_moves(mesh, buckets, winners, won)),
      slots_(cells_.slots.view()),
      attributes_(cells_.prepare(mesh.device, mesh.cell_attributes)),
      stored_{move_stored(mesh, mesh.triangles, won), move_stored(mesh, mesh.lines, won)} {
  mesh.journal->make_room();
}

void Motion::apply(Rules& rules) {
  const Span<double> sizes = rules.sizes();
  const Span<Byte> all_flags = rules.vertex_flags();
  const Span<const Move> won = won_;
  const Span<Point> points = mesh_.points.span();
  for_each(mesh_.device, "move vertices", won.size(), [=] DEVICE(Index i) {
    points[won[i].seed.vertex] = won[i].position;
    if (!sizes.empty()) sizes[won[i].seed.vertex] = won[i].size;
    Byte& flags = all_flags[won[i].seed.vertex];
    flags += flags + RulesView::one_move <= 0xFF ? RulesView::one_move : RulesView::fixed;
  });
  vertices_.apply_to(mesh_.vertex_attributes);
  mesh_.journal->vertex_changes.push_back(std::move(vertices_));
  mesh_.journal->only_splits_cells = false;
  if (!cells_.sources.empty()) mesh_.change_cell_attributes(cells_, attributes_);
  stored_.apply(mesh_);
  record_cell_history(mesh_, slots_);
}

}  // namespace tetrefine::BACKEND
