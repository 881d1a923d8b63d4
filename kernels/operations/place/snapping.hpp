#pragma once

// Where in the input mesh a point goes that is not well inside a cell.

#include "kernels/geometry/measures.hpp"
#include "kernels/operations/insert/choose_split.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {

/// The origin of a point that stays in its cell, if it has one.
DEVICE inline Origin origin_in(const MeshView& mesh, const Tolerances& tolerances, Index cell) {
  if (cell == no_index) return {};
  return {canonical(mesh.points, mesh.cells[cell].vertices),
          tolerances.snap(longest_edge_length(mesh.tetrahedron(cell)))};
}

/// Its functions take a point's position among the placed points.
struct Snapper {
  MeshView mesh;
  BoxTreeView surfaces;
  PlacedPointsView points;

  /// Moves a free point onto a surface, or merges it with a vertex, or finds it outside, or leaves
  /// it as it is.
  DEVICE void snap(Index i) const {
    const Point given = points.positions[i];
    Index home = points.states[i].place;
    const Tolerances& tolerances = points.tolerances;
    // Most points outside are only just so, and a search with a limit is much the quicker.
    NearestFace nearest =
        nearest_to(given, home != no_index ? points.snap_distance(i) : tolerances.largest_snap());
    if (home == no_index && nearest.face == no_index) nearest = nearest_to(given, infinity);
    // Where bodies touch, a point on a surface may have been found in either.
    if (home == no_index || nearest.distance <= tolerances.floor()) {
      home = cell_of(nearest.face);
      points.origin(i) = origin_in(mesh, tolerances, home);
      if (nearest.distance > points.snap_distance(i)) {
        points.positions[i] = foot_on(nearest.face, given);
        points.states[i] = PointState::done(no_index, PointStatus::outside);
        return;
      }
    }
    if (nearest.face != no_index) {
      // A vertex that is as near as the surface comes first.
      const Index vertex = vertex_within(home, given, nearest.distance + tolerances.rounding());
      if (vertex != no_index) return merge(i, given, vertex);
      move_onto(i, nearest.face);
    }
    merge_with_corner(i, given);
  }

  /// If not, `merge_with_corner` does all that `snap` would, with far fewer registers.
  [[nodiscard]] DEVICE bool may_be_near_surface(Index i) const {
    if (points.states[i].place == no_index) return true;
    const Point point = points.positions[i];
    const double reach = 2 * (points.snap_distance(i) + points.tolerances.floor());
    bool is_near = false;
    surfaces.search(point, reach * reach, [&](HalfFace face) {
      const Triangle t = mesh.triangle(mesh.vertices_of(face));
      const Estimate side = estimate_orientation({t.a, t.b, t.c, point});
      is_near = fabs(side.value) <= side.error + 3 * reach * largest_coordinate(t.b - t.a) *
                                                     largest_coordinate(t.c - t.a);
      return !is_near;
    });
    return is_near;
  }

  /// With one of its cell or its triangle, if that is within its snap distance.
  DEVICE void merge_with_corner(Index i, const Point& given) const {
    const PointState state = points.states[i];
    const Index vertex =
        vertex_among(state.place, state.corners(), points.positions[i], points.snap_distance(i));
    if (vertex != no_index) merge(i, given, vertex);
  }

  DEVICE void merge(Index i, const Point& given, Index vertex) const {
    points.positions[i] = mesh.points[vertex];
    // Any cell at the vertex may be the home of this point, so none gives it a snap distance.
    if (given == points.positions[i]) points.origin(i).snap_distance = points.tolerances.snap(0);
    points.states[i] = PointState::done(vertex, PointStatus::merged);
  }

  /// Moves the point onto the face, and onto a side of it that is then within its snap distance.
  DEVICE void move_onto(Index i, HalfFace face) const {
    const Point given = points.positions[i];
    Simplex carrier = canonical(mesh.points, mesh.vertices_of(face));
    const Triangle triangle = mesh.triangle(carrier);
    Point moved = project_onto_triangle(triangle, given);
    Stage stage = Stage::surface_triangle;
    const NearestSide side(triangle, moved);
    if (length(side.offset) <= points.snap_distance(i)) {
      carrier =
          canonical(mesh.points, edge_between(carrier[side.side], carrier[(side.side + 1) % 3]));
      moved = project_onto_segment(mesh.points[carrier[0]], mesh.points[carrier[1]], given);
      stage = Stage::surface_edge;
    }
    if (distance(given, moved) > points.tolerances.rounding()) points.positions[i] = moved;
    points.origin(i).carrier = carrier;
    points.states[i] = {cell_of(face), stage, static_cast<Byte>(face_of(face))};
  }

  /// The surface face with the least `distance_of(face)`, or none if that is over `limit`.
  template <class Distance>
  [[nodiscard]] DEVICE NearestFace nearest_by(const Point& point, double limit,
                                              Distance distance_of) const {
    // Distances are rounded, so a face that ties with the nearest may seem nearer than its box.
    const auto padded_square = [&](double away) {
      return (1 + 0x1p-40) * (away + points.tolerances.floor()) *
             (away + points.tolerances.floor());
    };
    NearestFace nearest{point};
    const auto consider = [&](HalfFace face) {
      const double away = distance_of(face);
      if (away > limit) return infinity;
      nearest.consider(mesh, face, away);
      if (mesh.across(face) != no_index) nearest.consider(mesh, mesh.across(face), away);
      return padded_square(away);
    };
    // A point beyond all limits only reports its distance, so it need not try thousands of faces
    // that are about equally near.
    surfaces.nearest(point, padded_square(limit), consider, limit == infinity ? 1024 : no_index);
    return nearest;
  }

  [[nodiscard]] DEVICE NearestFace nearest_to(const Point& point, double limit) const {
    return nearest_by(point, limit, [&](HalfFace face) {
      return length(offset_to_triangle(canonical_triangle(mesh, face), point));
    });
  }

  [[nodiscard]] DEVICE Point foot_on(HalfFace face, const Point& point) const {
    return project_onto_triangle(canonical_triangle(mesh, face), point);
  }

  [[nodiscard]] DEVICE Index vertex_among(Index cell, Corners corners, const Point& point,
                                          double limit) const {
    const Simplex vertices = mesh.cells[cell].vertices;
    const int corner = corner_within(mesh.tetrahedron(vertices), corners, point, limit);
    return corner < 0 ? no_index : vertices[corner];
  }

  /// A vertex within `limit` of the point, or `no_index`: a corner of its cell, or where bodies
  /// touch, of the other body's surface.
  [[nodiscard]] DEVICE Index vertex_within(Index cell, const Point& point, double limit) const {
    const Index found = vertex_among(cell, all_corners, point, limit);
    if (found != no_index) return found;
    const HalfFace face = nearest_by(point, limit, [&](HalfFace other) {
                            const Triangle t = mesh.triangle(mesh.vertices_of(other));
                            return std::min(distance(t.a, point),
                                            std::min(distance(t.b, point), distance(t.c, point)));
                          }).face;
    if (face == no_index) return no_index;
    return vertex_among(cell_of(face), corners_of_face(face_of(face)), point, infinity);
  }
};

}  // namespace tetrefine::BACKEND
