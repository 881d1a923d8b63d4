#include "kernels/delaunay/cloud.hpp"

#include "kernels/mesh/gaps.hpp"
#include "kernels/parallel/reduce.hpp"
#include "kernels/search/locate.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Exactly: if so, their shadows on all three coordinate planes are.
DEVICE bool are_collinear(const Point& a, const Point& b, const Point& c) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto shadow = [&](const Point& p) {
      return Point{coordinate(p, axis), coordinate(p, (axis + 1) % 3), 0};
    };
    if (orientation({shadow(a), shadow(b), shadow(c), {0, 0, 1}}) != 0) return false;
  }
  return true;
}

void require_four_distinct(Device& device, Span<const Point> points) {
  Simplex found{};
  for (int count = 0; count < 4; ++count) {
    const Index next = find_first(device, "first cell", points.size(), [=] DEVICE(Index i) {
      bool is_new = true;
      for (int k = 0; k < count; ++k) is_new = is_new && !(points[i] == points[found[k]]);
      return is_new;
    });
    if (next == no_index) {
      throw InvalidInput("a tetrahedron takes 4 distinct points, but there " +
                         (count == 1 ? "is only 1" : "are only " + std::to_string(count)));
    }
    found.set(count, next);
  }
}

struct Farthest {
  double measure = -1;
  /// A whole word, so that no unset padding is copied to the host.
  Word point = 0;

  DEVICE void add(const Farthest& other) {
    if (other.measure > measure) *this = other;
  }
};

/// The point that is farthest from the first `known` corners' point, line or plane.
Index find_farthest(Device& device, Span<const Point> points, Simplex cell, int known) {
  const auto measure = [=] DEVICE(Index i) -> Farthest {
    const Tetrahedron tet{points[cell[0]], points[cell[1]], points[cell[2]], points[i]};
    return {known == 1   ? distance(tet[0], tet[3])
            : known == 2 ? length(normal({tet[0], tet[1], tet[3]}))
                         : fabs(estimate_orientation(tet).value),
            i};
  };
  return low_half(reduce<Farthest>(device, "first cell", points.size(), measure).point);
}

/// Four points that span a volume and would not merge. They are far apart: among points that are
/// nearly on a line, with none to the side yet, walks are long.
Simplex find_first_cell(Device& device, Span<const Point> points, double merge_distance) {
  require_four_distinct(device, points);
  const size_t count = points.size();
  Simplex cell{};
  for (int corner = 1; corner < 4; ++corner) {
    const size_t from = find_farthest(device, points, cell, corner);
    const Index offset = find_first(device, "first cell", count, [=] DEVICE(Index i) {
      const Tetrahedron tet{points[cell[0]], points[cell[1]], points[cell[2]],
                            points[(from + i) % count]};
      for (int k = 0; k < corner; ++k) {
        if (distance(tet[k], tet[3]) <= merge_distance) return false;
      }
      return corner == 1 ||
             (corner == 2 ? !are_collinear(tet[0], tet[1], tet[3]) : orientation(tet) != 0);
    });
    if (offset == no_index && merge_distance > 0) {
      // If the points themselves are at fault, this says how.
      find_first_cell(device, points, 0);
      throw InvalidInput("the points span no volume once those within the snap distance merge");
    }
    if (offset == no_index) {
      throw InvalidInput(
          std::string("the points span no volume: they are ") +
          (corner == 2 ? "collinear, all on one line" : "coplanar, all in one plane"));
    }
    cell.set(corner, static_cast<Index>((from + offset) % count));
  }
  return cell;
}

/// Cell 4 is the finite one. Cell `f` stands on its face `f`, with the ghost for corner `f` and two
/// other corners exchanged, which turns it inside out.
Buffer<Cell> first_cells(Device& device, Span<const Point> points, Simplex corners,
                         Span<Index> vertex_of) {
  const auto ghost = static_cast<Index>(points.size() - 1);
  return tabulate<Cell>(device, "first cell", 5, [=] DEVICE(Index index) {
    const Tetrahedron tet{points[corners[0]], points[corners[1]], points[corners[2]],
                          points[corners[3]]};
    const Simplex finite =
        orientation(tet) > 0 ? corners : Simplex{corners[1], corners[0], corners[2], corners[3]};
    const auto vertices_of = [&](int cell) {
      if (cell == 4) return finite;
      const int a = (cell + 1) % 4;
      const int b = (cell + 2) % 4;
      return finite.with(cell, ghost).with(a, finite[b]).with(b, finite[a]);
    };
    // Each of the five cells lacks one vertex, and is the neighbour opposite it in all the others.
    const Index lacking = index == 4 ? ghost : finite[static_cast<int>(index)];
    if (index < 4) vertex_of[lacking] = lacking;
    Cell cell{vertices_of(static_cast<int>(index)), {}};
    for (int face = 0; face < 4; ++face) {
      const int other = cell.vertices[face] == ghost ? 4 : finite.find(cell.vertices[face]);
      cell.neighbours.set(face, half_face(other, vertices_of(other).find(lacking)));
    }
    return cell;
  });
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
      exit = step_towards(attempt, cell, tet, entry, point).exit;
    }
    if (exit == no_index) return true;
    index = cell_of(exit);
    entry = face_of(exit);
  }
  return false;
}

DEVICE void finish_point(const CloudPoints& points, Index point, Index vertex) {
  points.vertex_of[point] = vertex;
  points.finished[point] = 1;
}

}  // namespace

DeviceMesh start_triangulation(Device& device, Span<const Point> given, Span<const Index> curve,
                               double merge_distance, Span<Index> vertex_of) {
  const size_t count = given.size();
  Buffer<Point> points = tabulate<Point>(device, "gather", count + 1, [=] DEVICE(Index i) {
    return i < count ? given[curve[i]] : Point{};
  });
  const Simplex corners = find_first_cell(device, points.view().subspan(0, count), merge_distance);
  Buffer<Cell> cells = first_cells(device, points.view(), corners, vertex_of);
  return {.device = device,
          .points = std::move(points),
          .vertex_attributes = {device, count + 1},
          .cells = std::move(cells),
          .cell_attributes = {device, 5},
          .triangles = {device, {}, {device, 0}},
          .lines = {device, {}, {device, 0}},
          .tagged_points = {device, {}, {device, 0}}};
}

SiteBuffers find_cloud_sites(Device& device, const MeshView& mesh, const CloudPoints& points,
                             Span<const Index> candidates, size_t most_steps) {
  SiteBuffers sites{{device, candidates.size()}, {device, candidates.size()}};
  const Span<Point> positions = sites.positions.span();
  const Span<Split> splits = sites.splits.span();
  const auto ghost = static_cast<Index>(mesh.points.size() - 1);
  attempt_each<80>(device, "walk", candidates.size(), [=] DEVICE(auto& attempt, Index i) {
    const Index point = candidates[i];
    const Point position = mesh.points[point];
    const Index hint = points.hints[point];
    Index cell = cell_near(mesh, hint == no_index ? 0 : hint);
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
