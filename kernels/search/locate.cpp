// A short walk from a nearby cell finds most points. A tree over the cells, built only if some
// are left, finds the rest in any domain: holed, graded, or in several pieces.

#include "kernels/search/locate.hpp"

#include "kernels/mesh/gaps.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Equal cubes over a box.
class Grid {
 public:
  /// The finest such grid of at most `most` cubes.
  Grid(const Box& box, size_t most) : origin_(box.low), side_(largest_coordinate(box.extent())) {
    const auto steps = [&](int axis, double side) {
      return std::max(1.0, std::ceil(coordinate(box.extent(), axis) / side));
    };
    for (double side = side_; side > 0x1p-1000; side *= 0.95) {
      if (steps(0, side) * steps(1, side) * steps(2, side) > static_cast<double>(most)) break;
      side_ = side;
    }
    scale_ = 1 / std::max(side_, 0x1p-1000);
    steps_ = {steps(0, side_), steps(1, side_), steps(2, side_)};
  }

  [[nodiscard]] size_t size() const { return static_cast<size_t>(steps_.x * steps_.y * steps_.z); }

  /// How far a point is from the middle of its cube, from 0 to 2^30.
  [[nodiscard]] DEVICE Index eccentricity(const Point& point) const {
    const Point at = scale_ * (point - origin_);
    const Point off{at.x - floor(at.x) - 0.5, at.y - floor(at.y) - 0.5, at.z - floor(at.z) - 0.5};
    return static_cast<Index>(0x1p30 * dot(off, off));
  }

  /// The cube that holds a point of the box.
  [[nodiscard]] DEVICE size_t cube_of(const Point& point) const {
    double cube = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double steps = coordinate(steps_, axis);
      const double step = floor(coordinate(point - origin_, axis) * scale_);
      cube = cube * steps + std::max(0.0, std::min(step, steps - 1));
    }
    return static_cast<size_t>(cube);
  }

 private:
  Point origin_;
  double side_;
  double scale_ = 0;
  Point steps_{};
};

Buffer<Index> locate_by_walking(Device& device, const MeshView& mesh, const Box& bounds,
                                Span<const Point> points) {
  // With a few cells to a cube, an evenly sized mesh leaves hardly any cube without one.
  const Grid grid(bounds, mesh.cells.size() / 4 + 1);
  Buffer<Word> seed_cells = all_ones<Word>(device, grid.size());
  const Span<Word> seeds = seed_cells.span();
  for_each(device, "seed grid", mesh.cells.size(), [=] DEVICE(Index cell) {
    const Point middle = centroid(mesh.tetrahedron(cell));
    atomic_min(seeds[grid.cube_of(middle)], pack(grid.eccentricity(middle), cell));
  });
  Buffer<Index> result(device, points.size());
  const Span<Index> point_to_cell = result.span();
  attempt_each(device, "walk", points.size(), [=] DEVICE(auto& attempt, Index i) {
    const Point point = points[i];
    const Index seed = bounds.contains(point) ? low_half(seeds[grid.cube_of(point)]) : no_index;
    point_to_cell[i] = seed == no_index ? no_index : walk_to(attempt, mesh, seed, point);
  });
  return result;
}

/// The cells that may hold some of the points. For a few points, that spares sorting the others.
Buffer<Index> cells_worth_searching(Device& device, const MeshView& mesh, Span<const Point> points,
                                    const BoxTreeView& lost) {
  // With more points, so many cells hold one that the test would save little.
  constexpr size_t least_cells_a_point = 64;
  const bool are_few = least_cells_a_point * lost.items.size() < mesh.cells.size();
  return select(device, "cells to search", mesh.cells.size(), [=] DEVICE(Index cell) {
    if (is_gap(mesh.cells[cell])) return false;
    if (!are_few) return true;
    const Box box = box_of(mesh.tetrahedron(cell));
    bool holds_one = false;
    lost.search(box, [&](Index i) {
      holds_one = box.contains(points[i]);
      return !holds_one;
    });
    return holds_one;
  });
}

/// Locates the points that it can within the first `patience` cells. Returns the points for which
/// that ran out.
Buffer<Index> search_cells(Device& device, const MeshView& mesh, const BoxTreeView& tree,
                           Span<const Point> points, Span<const Index> lost,
                           Span<Index> point_to_cell, Index patience) {
  const Buffer<Index> undecided = select(device, "search tree", lost.size(), [=] DEVICE(Index i) {
    const Point point = points[lost[i]];
    Index tried = 0;
    tree.search(point, 0, [&](Index cell) {
      const Tetrahedron tet = mesh.tetrahedron(cell);
      const bool holds = box_of(tet).contains(point) && contains(tet, point);
      if (holds) point_to_cell[lost[i]] = cell;
      return !holds && ++tried < patience;
    });
    return tried >= patience;
  });
  return gather(device, lost, undecided.view());
}

}  // namespace

void locate_in_tree(Device& device, const MeshView& mesh, Span<const Point> points,
                    Buffer<Index> lost, Span<Index> point_to_cell) {
  const BoxTree sought = build_point_tree(device, points, std::move(lost));
  BoxTree cells =
      build_cell_tree(device, mesh, cells_worth_searching(device, mesh, points, sought.view));
  // In the order of their own tree, neighbours share most of their way through that of the cells.
  const Buffer<Index> undecided =
      search_cells(device, mesh, cells.view, points, sought.view.items, point_to_cell, 200);
  // Slabs cost about as much as 32 searches through all the cells.
  if (undecided.size() > 32) add_slabs_to_cell_tree(device, mesh, cells);
  search_cells(device, mesh, cells.view, points, undecided.view(), point_to_cell, no_index);
}

Buffer<Index> locate_points(DeviceMesh& mesh, const Box& bounds, Span<const Point> points) {
  const MeshView view = mesh.view();
  Buffer<Index> result = locate_by_walking(mesh.device, view, bounds, points);
  const Span<Index> point_to_cell = result.span();
  Buffer<Index> lost = select(mesh.device, "lost points", points.size(), [=] DEVICE(Index i) {
    return point_to_cell[i] == no_index && bounds.contains(points[i]);
  });
  if (!lost.empty()) locate_in_tree(mesh.device, view, points, std::move(lost), point_to_cell);
  return result;
}

}  // namespace tetrefine::BACKEND
