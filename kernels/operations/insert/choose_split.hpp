#pragma once

// Which vertex a waiting point merges with, or which edge, face or cell it splits.

#include "kernels/operations/insert/nearest_face.hpp"
#include "kernels/operations/insert/placed_points.hpp"
#include "kernels/rewrite/split.hpp"

namespace tetrefine::BACKEND {

/// The nearest of some corners if it is within `limit` of the point, and otherwise -1.
DEVICE inline int corner_within(const Tetrahedron& tet, Corners corners, const Point& point,
                                double limit) {
  int nearest = -1;
  double least = limit * limit;
  UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const double found = squared_distance(tet[corner], point);
    if (!has_bit(corners, corner) || found > least) continue;
    if (found == least && nearest >= 0 && precedes(tet[nearest], tet[corner])) continue;
    nearest = corner;
    least = found;
  }
  return nearest;
}

/// The vertex that stands for a waiting point, or `no_index` if it needs its own.
DEVICE inline Index vertex_to_merge_with(const PlacedPointsView& points, Index i,
                                         const Simplex& vertices, const Tetrahedron& tet) {
  const int corner = corner_within(tet, points.states[i].corners(), points.positions[i],
                                   points.tolerances.merge_distance());
  return corner < 0 ? no_index : vertices[corner];
}

/// How far the point is from an edge or a face.
DEVICE inline double distance_to_part(const Tetrahedron& tet, Corners part, const Point& point) {
  if (count_bits(part) == 3) return distance_to_triangle(face_of(tet, lowest_bit(~part)), point);
  return length(
      offset_to_segment(tet[lowest_bit(part)], tet[lowest_bit(part & (part - 1))], point));
}

/// Edges and faces of a cell: bit `c` stands for the one whose corners are `c`.
using Parts = unsigned;

/// The parts with `size` of the `allowed` corners, among which are all the `needed` ones.
DEVICE inline Parts parts_between(Corners needed, Corners allowed, int size) {
  Parts parts = 0;
  UNROLL
  for (Corners part = 1; part < all_corners; ++part) {
    if (count_bits(part) == size && (part & allowed) == part && (part & needed) == needed)
      parts |= 1U << part;
  }
  return parts;
}

/// The nearest of some parts if it is within `limit` of the point, and otherwise 0.
DEVICE inline Corners part_within(const Tetrahedron& tet, Parts parts, const Point& point,
                                  double limit) {
  Corners nearest = 0;
  NO_UNROLL
  for (; parts != 0; parts &= parts - 1) {
    const auto part = static_cast<Corners>(lowest_bit(parts));
    const double away = distance_to_part(tet, part, point);
    if (away <= limit) {
      nearest = part;
      limit = away;
    }
  }
  return nearest;
}

/// The part of the cell that the point is exactly in: the corners whose weights are positive. For a
/// point outside the cell, that part must be `near`: beside a flat cell it can be anywhere.
DEVICE inline Corners exact_place(const Tetrahedron& tet, const Point& point, double near) {
  Corners corners = 0;
  bool is_inside = true;
  LastAttempt attempt;
  const Four<double> sides = sides_of_faces(attempt, tet, point);
  UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    if (sides[corner] > 0) corners |= 1U << corner;
    is_inside = is_inside && sides[corner] >= 0;
  }
  if (count_bits(corners) < 2) return 0;
  return is_inside || distance_to_part(tet, corners, point) <= near ? corners : 0;
}

/// Of the cells that share the face or edge of `cell` that the point is exactly on, the first.
DEVICE inline Index first_holder(const MeshView& mesh, Index cell, const Point& point) {
  const Corners part = cell == no_index ? 0 : exact_place(mesh.tetrahedron(cell), point, 0);
  if (part == 0 || part == all_corners) return cell;
  Index first = cell;
  visit_cells_on(mesh, cell, subsimplex(mesh.cells[cell].vertices, part),
                 [&](Index other, const Cell& /*cell*/) {
                   if (other != first && cell_precedes(mesh, other, first)) first = other;
                   return true;
                 });
  return first;
}

/// The split by which a waiting point goes in. It tries the edges within reach, nearest first, then
/// the faces, and then its exact place; on a surface, only its triangle and the sides of that. It
/// takes the first whose children are all sound, or else the first whose children are positive. If
/// there is none, the bucket size is 0.
template <class Attempt>
DEVICE Split choose_split(Attempt& attempt, const MeshView& mesh, const PlacedPointsView& points,
                          Index i) {
  const PointState state = points.states[i];
  const Point point = points.positions[i];
  const Simplex stored = mesh.cells[state.place].vertices;
  const Simplex vertices = canonical(mesh.points, stored);
  const Tetrahedron tet = mesh.tetrahedron(vertices);
  const Tolerances& tolerances = points.tolerances;
  // A demoted point is near a surface, which only a point within rounding of it may split.
  const double reach = state.stage == Stage::demoted ? 2 * tolerances.rounding()
                                                     : tolerances.reach(points.snap_distance(i));
  const unsigned near_faces = state.is_on_surface() ? all_corners : faces_within(tet, point, reach);
  if (near_faces == 0) return {sorted(vertices), state.place, may_split(mesh, vertices) ? 1U : 0};
  if (attempt.put_off()) return {};

  const Corners allowed = corners_of(vertices, subsimplex(stored, state.corners()));
  SplitTrial best{{vertices, state.place, 0}, Children::inverted};
  Parts tried = 0;
  NO_UNROLL
  for (int size = 2; size <= count_bits(allowed) && best.children != Children::sound;) {
    // It may have been snapped past an edge, but no split may bend the surface any further.
    const bool may_drift =
        state.stage == Stage::surface_edge || (state.is_on_surface() && size == 3);
    const Parts parts = parts_between(all_corners ^ near_faces, allowed, size) & ~tried;
    const Corners part = size == 4 ? exact_place(tet, point, points.snap_distance(i))
                                   : part_within(tet, parts, point, may_drift ? 4 * reach : reach);
    // A point on a surface's edge tries no second one, which may be a crease.
    if (part == 0 || size == 4 || state.stage == Stage::surface_edge) ++size;
    if (part == 0) continue;
    tried |= 1U << part;
    const SplitTrial trial = try_split(attempt, mesh, state.place, subsimplex(vertices, part),
                                       point, tolerances.rounding());
    if (trial.children > best.children) best = trial;
  }
  return best.split;
}

}  // namespace tetrefine::BACKEND
