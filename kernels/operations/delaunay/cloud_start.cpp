#include "kernels/geometry/predicates.hpp"
#include "kernels/operations/delaunay/cloud.hpp"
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

/// Four points that span a volume and would not merge, from the quarters of the curve if possible.
Simplex find_first_cell(Device& device, Span<const Point> points, double merge_distance) {
  const size_t count = points.size();
  Simplex cell{};
  for (int corner = 1; corner < 4; ++corner) {
    const size_t from = corner * count / 4;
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
      require_four_distinct(device, points);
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

}  // namespace tetrefine::BACKEND
