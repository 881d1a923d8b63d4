#include "kernels/delaunay/cloud.hpp"

#include "kernels/geometry/signs.hpp"
#include "kernels/mesh/gaps.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Of the faces that the point is beyond, the one that drops the farthest corner, or `no_index`.
/// Among needles, the deepest face of `step_towards` can lead far away along them. In a mesh that
/// is not Delaunay, though, this choice loses more walks.
template <class Attempt>
DEVICE HalfFace exit_towards(Attempt& attempt, const Cell& cell, const Tetrahedron& tet, int entry,
                             const Point& point) {
  const Four<double> sides = sides_of_faces(attempt, tet, point, entry);
  HalfFace exit = no_index;
  double farthest = -1;
  UNROLL
  for (int face = 0; face < 4; ++face) {
    // Squares could underflow.
    const Point gap = absolute(tet[face] - point);
    const double away = gap.x + gap.y + gap.z;
    if (sides[face] < 0 && away > farthest) {
      farthest = away;
      exit = cell.neighbours[face];
    }
  }
  return exit;
}

/// Moves `index` towards a finite cell that holds the point, or a ghost cell whose face it is
/// beyond, and tells whether it got there. In a Delaunay triangulation a walk cannot circle. A long
/// one goes on in the next round, so that it does not keep all the others waiting.
template <class Attempt>
DEVICE bool walk_in_cloud(Attempt& attempt, const MeshView& mesh, Index ghost, Index& index,
                          const Point& point, size_t most_steps) {
  int entry = -1;
  NO_UNROLL
  for (size_t step = 0; step < most_steps && !attempt.is_put_off; ++step) {
    const Cell cell = mesh.cells[index];
    mesh.prefetch_neighbours(cell);
    const Tetrahedron tet = mesh.tetrahedron(cell.vertices);
    HalfFace exit = no_index;
    if (cell.vertices.contains(ghost)) {
      const int face = cell.vertices.find(ghost);
      if (orientation(attempt, tet.with(face, point)) <= 0) exit = cell.neighbours[face];
    } else {
      exit = exit_towards(attempt, cell, tet, entry, point);
    }
    if (exit == no_index) return true;
    index = cell_of(exit);
    entry = face_of(exit);
  }
  return false;
}

/// The oldest go farther, or a long walk would never catch up with the growing mesh. They are few,
/// since a round waits for its longest walk.
DEVICE size_t steps_for(Index candidate, size_t count, size_t usual_steps) {
  const size_t favoured = std::min<size_t>(count / 8, 1024);
  return std::max(usual_steps, usual_steps * favoured / (size_t{candidate} + 1));
}

DEVICE void finish_point(const CloudPoints& points, Index point, Index vertex) {
  points.vertex_of[point] = vertex;
  points.finished[point] = 1;
}

}  // namespace

SiteBuffers find_cloud_sites(Device& device, const MeshView& mesh, const CloudPoints& points,
                             Span<const Index> candidates, size_t usual_steps) {
  SiteBuffers sites{{device, candidates.size()}, {device, candidates.size()}};
  const Span<Point> positions = sites.positions.span();
  const Span<Split> splits = sites.splits.span();
  const auto ghost = static_cast<Index>(mesh.points.size() - 1);
  attempt_each<80>(device, "walk", candidates.size(), [=] DEVICE(auto& attempt, Index i) {
    const Index point = candidates[i];
    const Point position = mesh.points[point];
    const Index hint = points.hints[point];
    Index cell = cell_near(mesh, hint == no_index ? 0 : hint);
    const size_t most_steps = steps_for(i, candidates.size(), usual_steps);
    const bool has_arrived = walk_in_cloud(attempt, mesh, ghost, cell, position, most_steps);
    if (attempt.is_put_off) return;
    const Simplex vertices = mesh.cells[cell].vertices;
    const unsigned equal = mesh.tetrahedron(vertices).matches(position) & ~vertices.matches(ghost);
    if (equal != 0) finish_point(points, point, vertices[lowest_bit(equal)]);
    points.hints[point] = cell;
    positions[i] = position;
    splits[i] = {vertices, cell, has_arrived && equal == 0 ? 1U : 0U};
  });
  return sites;
}

void merge_near_vertices(Device& device, const MeshView& mesh, const CloudPoints& points,
                         Span<const Index> candidates, Buckets& cavities, double distance) {
  const BucketsView buckets = cavities.view();
  const Span<BucketRange> ranges = cavities.ranges.span();
  for_each(device, "merge", candidates.size(), [=] DEVICE(Index i) {
    const Point position = mesh.points[candidates[i]];
    Index nearest = no_index;
    double least = distance * distance;
    for (const Index cell : buckets[i]) {
      for (const Index vertex : mesh.cells[cell].vertices.values) {
        const double found = squared_distance(mesh.points[vertex], position);
        if (vertex + 1 == mesh.points.size() || found > least) continue;
        nearest = vertex;
        least = found;
      }
    }
    if (nearest == no_index) return;
    finish_point(points, candidates[i], nearest);
    ranges[i] = {};
  });
}

Buffer<Index> mark_as_vertices(Device& device, const CloudPoints& points,
                               Span<const Index> candidates, Span<const Index> winners) {
  return tabulate<Index>(device, "mark inserted", winners.size(), [=] DEVICE(Index i) {
    const Index point = candidates[winners[i]];
    finish_point(points, point, point);
    return point;
  });
}

}  // namespace tetrefine::BACKEND
