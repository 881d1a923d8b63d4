#include "kernels/operations/remesh/collapses.hpp"

namespace tetrefine::BACKEND {
namespace {

StoredChange collapse_stored(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                             Span<const Collapse> won) {
  const Span<const Point> points = mesh.points.view();
  return edit_stored(
      mesh, buckets, winners,
      [=] DEVICE(Index winner) -> Simplex { return lone_vertex(won[winner].seed.vertex); },
      [=] DEVICE(Simplex simplex, const SimplexTableView& removed) -> StoredEdit {
        const auto [corner, winner] = find_pivot(simplex, removed);
        if (simplex.contains(won[winner].into)) return StoredEdit::removal(winner);
        simplex.set(lowest_bit(corner), won[winner].into);
        return StoredEdit::replacement(simplex, winner, corners_at(points, simplex));
      });
}

}  // namespace

Buffer<Index> make_collapses(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                             Span<const Collapse> won) {
  const Span<const Cell> cells = mesh.cells.view();
  const Fillings fillings = make_fillings(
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
  Buffer<Index> removed = tabulate<Index>(mesh.device, "mark removed", won.size(),
                                          [=] DEVICE(Index i) { return won[i].seed.vertex; });
  return refill(mesh, fillings, collapse_stored(mesh, buckets, winners, won),
                {.removed = std::move(removed)});
}

}  // namespace tetrefine::BACKEND
