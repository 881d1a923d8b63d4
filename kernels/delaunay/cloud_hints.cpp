#include "kernels/delaunay/cloud_hints.hpp"

#include "kernels/mesh/gaps.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE Index nearest_hint(const MeshView& mesh, const CloudPoints& points, Index point) {
  const size_t count = points.hints.size();
  const auto away = [&](Index other) {
    return squared_distance(mesh.points[other], mesh.points[point]);
  };
  Index hint = points.hints[point];
  double least = infinity;
  if (hint != no_index) {
    for (const Index corner : mesh.cells[cell_near(mesh, hint)].vertices.values) {
      if (corner < count) least = std::min(least, away(corner));
    }
  }
  // The points that entered first have the most trailing zeros.
  for (Index spacing = 1; spacing < count; spacing *= 2) {
    for (const Index side : {0U, spacing}) {
      const Index other = (point & ~(spacing - 1)) + side;
      if (other >= count || points.finished[other] == 0 || away(other) >= least) continue;
      least = away(other);
      hint = points.hints[other];
    }
  }
  return hint;
}

}  // namespace

void renew_hints(Device& device, const MeshView& mesh, const CloudPoints& points,
                 Span<const Index> entered, Span<const Index> candidates) {
  Buffer<Index> vertex_to_cell = all_ones<Index>(device, mesh.points.size());
  const Span<Index> cell_at = vertex_to_cell.span();
  for_each(device, "renew hints", mesh.cells.size(), [=] DEVICE(Index index) {
    const Cell cell = mesh.cells[index];
    if (is_gap(cell)) return;
    for (const Index vertex : cell.vertices.values) atomic_min(cell_at[vertex], index);
  });
  for_each(device, "renew hints", entered.size(), [=] DEVICE(Index i) {
    const Index point = entered[i];
    if (points.finished[point] != 0) points.hints[point] = cell_at[points.vertex_of[point]];
  });
  for_each(device, "renew hints", candidates.size(), [=] DEVICE(Index i) {
    points.hints[candidates[i]] = nearest_hint(mesh, points, candidates[i]);
  });
}

}  // namespace tetrefine::BACKEND
