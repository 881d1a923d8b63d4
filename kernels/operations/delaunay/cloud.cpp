#include "kernels/operations/delaunay/cloud.hpp"

#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Moves `index` towards a finite cell that holds the point, or a ghost cell whose face it is
/// beyond, and tells whether it got there. In a Delaunay triangulation a walk cannot circle.
template <class Attempt>
DEVICE bool walk_in_cloud(Attempt& attempt, const MeshView& mesh, Index ghost, Index& index,
                          const Point& point, Index most_steps) {
  int entry = -1;
  NO_UNROLL
  for (Index step = 0; step < most_steps && !attempt.is_put_off; ++step) {
    const Cell cell = mesh.cells[index];
    mesh.prefetch_neighbours(cell);
    const Tetrahedron tet = mesh.tetrahedron(cell.vertices);
    HalfFace exit = no_index;
    if (cell.vertices.contains(ghost)) {
      const int face = cell.vertices.find(ghost);
      if (orientation(attempt, tet.with(face, point)) <= 0) exit = cell.neighbours[face];
    } else {
      exit = step_towards(attempt, cell, tet, entry, point).exit;
    }
    if (exit == no_index) return true;
    index = cell_of(exit);
    entry = face_of(exit);
  }
  return false;
}

DEVICE void finish_point(const CloudPoints& points, const QueueView& queue, Index place,
                         Index vertex) {
  points.vertex_of[place] = vertex;
  queue.finished[place] = 1;
}

/// The `i`th oldest candidate may go beyond `steps`, to `1/i` of `oldest_steps`. A walk that has
/// not arrived goes on in the next round.
CloudSeeds walk_to_seeds(Device& device, const MeshView& mesh, const CloudPoints& points,
                         const QueueView& queue, Index steps, Index oldest_steps = 0) {
  const size_t count = queue.candidates.size();
  CloudSeeds seeds{{device, count}, {device, count}};
  const Span<Point> positions = seeds.positions.span();
  const Span<Split> splits = seeds.splits.span();
  const Index ghost = points.ghost();
  attempt_each<80>(device, "walk", count, [=] DEVICE(auto& attempt, Index i) {
    const Index place = queue.candidates[i];
    const Point position = points.position_at(place);
    const Index hint = queue.hints[place];
    Index cell = cell_near(mesh, hint == no_index ? 0 : hint);
    const Index most_steps = std::max(steps, oldest_steps / (i + 1));
    const bool has_arrived = walk_in_cloud(attempt, mesh, ghost, cell, position, most_steps);
    if (attempt.is_put_off) return;
    const Simplex vertices = mesh.cells[cell].vertices;
    const unsigned equal = mesh.tetrahedron(vertices).matches(position) & ~vertices.matches(ghost);
    if (equal != 0) finish_point(points, queue, place, vertices[lowest_bit(equal)]);
    queue.hints[place] = cell;
    positions[i] = position;
    splits[i] = {vertices, cell, has_arrived && equal == 0 ? 1U : 0U};
  });
  return seeds;
}

}  // namespace

CloudSeeds locate_in_cloud(Device& device, const MeshView& mesh, const CloudPoints& points,
                           InsertionQueue& queue, LostWalks& lost_walks) {
  // A round waits for its longest walk. They are long only where that keeps no newcomer waiting,
  // or tells which are truly lost.
  constexpr Index short_walk = 16;
  constexpr Index long_walk = 128;
  const QueueView view = queue.view();
  const auto cells = static_cast<Index>(mesh.cells.size());
  const bool counts = lost_walks.should_count(cells, queue.was_slow());
  const bool is_long = counts || queue.entered().size() == view.hints.size();
  CloudSeeds seeds = walk_to_seeds(device, mesh, points, view, is_long ? long_walk : short_walk);
  if (!counts) return seeds;

  const Span<const Split> splits = seeds.splits.view();
  const Buffer<Index> lost = select(device, "lost points", splits.size(), [=] DEVICE(Index i) {
    return splits[i].bucket_size == 0 && view.finished[view.candidates[i]] == 0;
  });
  if (!lost_walks.should_catch_up(cells, lost.size(), splits.size())) return seeds;
  renew_hints(device, mesh, points, queue);
  // No walk meets a cell twice, so the oldest arrives.
  return walk_to_seeds(device, mesh, points, view, long_walk, cells);
}

void merge_near_vertices(Device& device, const MeshView& mesh, const CloudPoints& points,
                         const QueueView& queue, Buckets& cavities, double distance) {
  const BucketsView buckets = cavities.view();
  const Span<BucketRange> ranges = cavities.ranges.span();
  for_each(device, "merge", queue.candidates.size(), [=] DEVICE(Index i) {
    const Point position = points.position_at(queue.candidates[i]);
    Index nearest = no_index;
    double least = distance * distance;
    for (const Index cell : buckets[i]) {
      for (const Index vertex : mesh.cells[cell].vertices.values) {
        const double found = squared_distance(mesh.points[vertex], position);
        if (vertex == points.ghost() || found > least) continue;
        nearest = vertex;
        least = found;
      }
    }
    if (nearest == no_index) return;
    finish_point(points, queue, queue.candidates[i], nearest);
    ranges[i] = {};
  });
}

Buffer<Index> mark_as_vertices(Device& device, const CloudPoints& points, const QueueView& queue,
                               Span<const Index> winners) {
  return tabulate<Index>(device, "mark inserted", winners.size(), [=] DEVICE(Index i) {
    const Index place = queue.candidates[winners[i]];
    finish_point(points, queue, place, place);
    return place;
  });
}

}  // namespace tetrefine::BACKEND
