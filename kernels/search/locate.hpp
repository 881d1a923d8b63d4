#pragma once

#include "kernels/geometry/signs.hpp"
#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

struct WalkStep {
  bool is_inside = true;
  /// The way on, or `no_index` if the point is inside or only the boundary leads towards it.
  HalfFace exit = no_index;
};

/// One step of a walk that came in through face `entry`, or -1.
template <class Attempt>
DEVICE WalkStep step_towards(Attempt& attempt, const Cell& cell, const Tetrahedron& tet, int entry,
                             const Point& point) {
  WalkStep step;
  double deepest = 0;
  const Four<double> sides = sides_of_faces(attempt, tet, point, entry);
  UNROLL
  for (int face = 0; face < 4; ++face) {
    const double side = sides[face];
    step.is_inside = step.is_inside && side >= 0;
    if (side < deepest && cell.neighbours[face] != no_index) {
      deepest = side;
      step.exit = cell.neighbours[face];
    }
  }
  return step;
}

/// Walks from a cell towards a point. Returns the cell that holds it, or `no_index` if the
/// boundary is in the way or the walk is long: in a mesh that is not Delaunay it can circle.
template <class Attempt>
DEVICE Index walk_to(Attempt& attempt, const MeshView& mesh, Index index, const Point& point,
                     int longest_walk = 64) {
  int entry = -1;
  for (int steps = 0; steps < longest_walk && !attempt.is_put_off; ++steps) {
    const Cell cell = mesh.cells[index];
    mesh.prefetch_neighbours(cell);
    const WalkStep step =
        step_towards(attempt, cell, mesh.tetrahedron(cell.vertices), entry, point);
    if (step.exit == no_index) return step.is_inside ? index : no_index;
    index = cell_of(step.exit);
    entry = face_of(step.exit);
  }
  return no_index;
}

/// Builds a tree over the cells, and locates each `lost` point that one of them holds.
void locate_in_tree(Device& device, const MeshView& mesh, Span<const Point> points,
                    Buffer<Index> lost, Span<Index> point_to_cell);

/// For each point a cell that holds it exactly, or `no_index`. `bounds` is the mesh's box.
[[nodiscard]] Buffer<Index> locate_points(DeviceMesh& mesh, const Box& bounds,
                                          Span<const Point> points);

}  // namespace tetrefine::BACKEND
