#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/remesh/collapses.hpp"
#include "kernels/remesh/proposals.hpp"

namespace tetrefine::BACKEND {
namespace {

std::optional<StoredSimplices> collapse_stored(DeviceMesh& mesh, const StoredSimplices& stored,
                                               Span<const Collapse> won) {
  if (stored.simplices.empty()) return std::nullopt;
  const Buffer<Index> found = vertex_to_winner(mesh, won);
  const Span<const Index> winners = found.view();
  const Span<const Point> points = mesh.points.view();
  return edit_stored(mesh, stored, won.size(), [=] DEVICE(const Simplex& simplex) -> StoredEdit {
    const int corner = corner_with_winner(simplex, winners);
    if (corner < 0) return {};
    const Index winner = winners[simplex[corner]];
    if (simplex.contains(won[winner].into)) return StoredEdit::removal(winner);
    const Simplex stretched = simplex.with(corner, won[winner].into);
    return {stretched, winner, size_of_stored(corners_at(points, stretched), stretched)};
  });
}

}  // namespace

Refill prepare_collapses(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                         Span<const Collapse> won) {
  const Span<const Cell> cells = mesh.cells.view();
  Fillings fillings = make_fillings(
      mesh.device, buckets, winners,
      [=] DEVICE(Index winner) -> Index { return won[winner].new_cells; },
      [=] DEVICE(Index winner, NewCell * next) {
        const Collapse collapse = won[winner];
        for (const Index cell : buckets[winners[winner]]) {
          const Simplex old = cells[cell].vertices;
          if (!old.contains(collapse.into))
            *next++ = {old.with(old.find(collapse.seed.vertex), collapse.into), cell};
        }
      });
  StoredChange stored{collapse_stored(mesh, mesh.triangles, won),
                      collapse_stored(mesh, mesh.lines, won)};
  return {mesh, std::move(fillings), std::move(stored)};
}

void mark_removed(DeviceMesh& mesh, Span<const Collapse> won) {
  const Span<Index> fates = mesh.vertex_attributes[Label::fate].span();
  for_each(mesh.device, "mark removed", won.size(),
           [=] DEVICE(Index i) { fates[won[i].seed.vertex] = fate::removed; });
  mesh.has_removed_vertices = true;
}

}  // namespace tetrefine::BACKEND
