#pragma once

// A hint names a slot, and a large cavity scatters its slots. Vertices stay where they are, so
// hints are renewed from them.

#include "kernels/mesh/gaps.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

/// The hint of the nearest neighbour on the curve that has a vertex, if that is nearer than the
/// cell of the place's own hint.
template <class Points>
DEVICE Index nearest_hint(const MeshView& mesh, const Points& points, Index place) {
  const size_t count = points.hints.size();
  const Point position = points.position_at(mesh, place);
  const auto away = [&](Index vertex) {
    return points.has_position(vertex) ? squared_distance(mesh.points[vertex], position) : infinity;
  };
  Index hint = points.hints[place];
  double least = infinity;
  if (hint != no_index) {
    for (const Index corner : mesh.cells[cell_near(mesh, hint)].vertices.values) {
      least = std::min(least, away(corner));
    }
  }
  // The points that entered first have the most trailing zeros.
  for (Index spacing = 1; spacing < count; spacing *= 2) {
    for (const Index side : {0U, spacing}) {
      const Index other = (place & ~(spacing - 1)) + side;
      if (other >= count || points.finished[other] == 0) continue;
      const double found = away(points.vertex_at(other));
      if (found >= least) continue;
      least = found;
      hint = points.hints[other];
    }
  }
  return hint;
}

/// Gives each finished point among those that have `entered` a cell at its vertex, and each of the
/// `candidates` its `nearest_hint`. `Points` is `CloudPoints` or `FreePoints`.
template <class Points>
void renew_hints(Device& device, const MeshView& mesh, const Points& points,
                 Span<const Index> entered, Span<const Index> candidates) {
  Buffer<Index> vertex_to_cell = all_ones<Index>(device, mesh.points.size());
  const Span<Index> cell_at = vertex_to_cell.span();
  for_each(device, "renew hints", mesh.cells.size(), [=] DEVICE(Index index) {
    const Cell cell = mesh.cells[index];
    if (is_gap(cell)) return;
    for (const Index vertex : cell.vertices.values) atomic_min(cell_at[vertex], index);
  });
  for_each(device, "renew hints", entered.size(), [=] DEVICE(Index i) {
    const Index place = entered[i];
    if (points.finished[place] == 0) return;
    const Index vertex = points.vertex_at(place);
    if (vertex != no_index) points.hints[place] = cell_at[vertex];
  });
  for_each(device, "renew hints", candidates.size(), [=] DEVICE(Index i) {
    points.hints[candidates[i]] = nearest_hint(mesh, points, candidates[i]);
  });
}

}  // namespace tetrefine::BACKEND
