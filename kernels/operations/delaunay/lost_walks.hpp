#pragma once

// A walk is short if its hint is good. But a hint names a slot, and a large cavity scatters its
// slots. A candidate whose walk does not arrive is lost, and tries again in the next round.

#include "kernels/mesh/gaps.hpp"
#include "kernels/operations/delaunay/insertion_queue.hpp"

namespace tetrefine::BACKEND {

/// Decides when to catch up with the lost candidates. That passes over all the cells, but beside a
/// crowd, the cavity of a point that waits grows with the mesh.
class LostWalks {
 public:
  explicit LostWalks(size_t cells) : cells_at_next_count_(2 * cells) {}

  /// Counting waits for the device, so most rounds do not.
  [[nodiscard]] bool should_count(size_t cells, bool was_slow) const {
    return was_slow || cells >= cells_at_next_count_;
  }

  /// The next count is when the mesh has doubled, or grown by an eighth if many were ever lost.
  [[nodiscard]] bool should_catch_up(size_t cells, size_t lost, size_t candidates) {
    if (cells < cells_at_next_count_ && 2 * lost <= candidates) return false;
    were_many_ = were_many_ || 64 * lost > candidates;
    cells_at_next_count_ = cells + (were_many_ ? cells / 8 : cells);
    return lost > 0;
  }

 private:
  size_t cells_at_next_count_;
  bool were_many_ = false;
};

/// The nearest vertex of a finished neighbour on the curve, or `no_index`.
template <class Points>
DEVICE Index nearest_finished_vertex(const MeshView& mesh, const Points& points,
                                     Span<const Byte> finished, Index place) {
  Index nearest = no_index;
  double least = infinity;
  // The points that entered first have the most trailing zeros.
  for (Index spacing = 1; spacing < finished.size(); spacing *= 2) {
    for (const Index side : {0U, spacing}) {
      const Index other = (place & ~(spacing - 1)) + side;
      if (other >= finished.size() || finished[other] == 0) continue;
      const Index vertex = points.vertex_at(other);
      if (vertex == no_index) continue;
      const double found = squared_distance(mesh.points[vertex], points.position_at(place));
      if (found >= least) continue;
      least = found;
      nearest = vertex;
    }
  }
  return nearest;
}

/// Vertices stay where they are, so each hint becomes a cell at the point's own vertex, or at a
/// neighbour's. `points` gives the `position_at` a place, and the `vertex_at` a finished one.
template <class Points>
void renew_hints(Device& device, const MeshView& mesh, const Points& points,
                 InsertionQueue& queue) {
  Buffer<Index> cells = all_ones<Index>(device, mesh.points.size());
  const Span<Index> vertex_to_cell = cells.span();
  for_each(device, "cells at vertices", mesh.cells.size(), [=] DEVICE(Index index) {
    const Cell cell = mesh.cells[index];
    if (is_gap(cell)) return;
    for (const Index vertex : cell.vertices.values) atomic_min(vertex_to_cell[vertex], index);
  });
  const QueueView view = queue.view();
  const Span<const Index> entered = queue.entered();
  for_each(device, "renew hints", entered.size(), [=] DEVICE(Index i) {
    const Index place = entered[i];
    const Index vertex = view.finished[place] != 0
                             ? points.vertex_at(place)
                             : nearest_finished_vertex(mesh, points, view.finished, place);
    if (vertex != no_index) view.hints[place] = vertex_to_cell[vertex];
  });
}

}  // namespace tetrefine::BACKEND
