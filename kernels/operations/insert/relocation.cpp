#include "kernels/operations/insert/relocation.hpp"

#include "kernels/operations/insert/nearest_face.hpp"
#include "kernels/operations/insert/rank.hpp"
#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

struct Sibling {
  Index cell;
  Tetrahedron tet;
  bool holds_point;
};

/// The only child of a cell that may hold the point.
template <class Attempt>
DEVICE Sibling find_among_siblings(Attempt& attempt, const MeshView& mesh, const Family& family,
                                   const Point& point) {
  // Face `c` of any child parts it from the child at corner `c`, so a knock-out finds the holder.
  // Each child is the last with one corner put back, and the new vertex at another.
  Corners children = 0;
  UNROLL
  for (int corner = 0; corner < 4; ++corner)
    children |= family.has_child_at(corner) ? 1U << corner : 0;
  int holder = lowest_bit(children);
  Tetrahedron tet = mesh.tetrahedron(family.child_at(holder));
  // By children and not by corners, so that a warp's threads reach the exact signs together.
  NO_UNROLL
  for (Corners left = children & (children - 1); left != 0; left &= left - 1) {
    const int corner = lowest_bit(left);
    const double side = orientation(attempt, tet.with(corner, point));
    if (side > 0) continue;
    const Point put_back = mesh.points[mesh.cells[family.child_at(corner)].vertices.values[holder]];
    // A point on the wall between the two goes by the corners that gave way in them.
    if (side == 0 && !attempt.put_off() && precedes(put_back, tet[corner])) continue;
    tet.set(corner, tet[holder]);
    tet.set(holder, put_back);
    holder = corner;
  }
  // A vertex slightly off its face or edge shifts the walls between the cells of the bucket.
  return {family.child_at(holder), tet,
          children == all_corners || attempt.put_off() || contains(tet, point)};
}

/// How far the point is beyond the cell's planes: 0 on its faces, and -1 inside them.
DEVICE double distance_beyond(const MeshView& mesh, Index cell, const Point& point) {
  const Tetrahedron tet = canonical(mesh.tetrahedron(cell));
  LastAttempt attempt;
  const Four<double> sides = sides_of_faces(attempt, tet, point);
  double farthest = -1;
  NO_UNROLL
  for (int face = 0; face < 4; ++face) {
    const double side = sides[face];
    if (side <= 0) farthest = std::max(farthest, -side / length(normal(face_of(tet, face))));
  }
  return farthest;
}

/// The first child that holds the point. If rounding has left it outside them all, the nearest.
DEVICE Index find_in_bucket(const MeshView& mesh, const FractureView& fracture,
                            const Family& family, Index nearby, const Point& point) {
  // As a rule it has only just crossed a wall.
  LastAttempt attempt;
  const Index home = walk_to(attempt, mesh, nearby, point, 4);
  if (home != no_index && fracture.is_child(home) && distance_beyond(mesh, home, point) < 0)
    return home;
  Index best = nearby;
  double least = infinity;
  fracture.for_each_child_in_bucket(family, [&](Index child) {
    if (least < 0) return;
    const double beyond = distance_beyond(mesh, child, point);
    if (beyond < least || (beyond == least && cell_precedes(mesh, child, best))) {
      best = child;
      least = beyond;
    }
  });
  return best;
}

DEVICE HalfFace find_nearest_surface(const MeshView& mesh, const FractureView& fracture,
                                     const Family& family, int old_face, const Point& point,
                                     double rounding) {
  if (family.has_child_at(old_face)) return half_face(family.child_at(old_face), old_face);
  NearestFace nearest{point};
  for (int corner = 0; corner < 4; ++corner) {
    if (family.has_child_at(corner))
      nearest.consider(mesh, half_face(family.child_at(corner), old_face));
  }
  if (nearest.distance <= rounding) return nearest.face;
  // The split has shifted an edge within the surface, past the point.
  fracture.for_each_child_in_bucket(
      family, [&](Index child) { nearest.consider_surfaces_of(mesh, child); });
  return nearest.face;
}

/// Returns whether the point's cell was split.
template <class Attempt>
DEVICE bool follow(Attempt& attempt, const MeshView& mesh, const FractureView& fracture,
                   const PlacedPointsView& points, Index i, PointState& state) {
  const Family family = fracture.family_of(state.place);
  if (!family.is_split()) return false;
  const Point point = points.positions[i];
  if (state.is_on_surface()) {
    if (attempt.put_off()) return false;
    const HalfFace face = find_nearest_surface(mesh, fracture, family, state.face(), point,
                                               points.tolerances.rounding());
    state.place = cell_of(face);
    state.detail = static_cast<Byte>(face_of(face));
  } else {
    const Sibling found = find_among_siblings(attempt, mesh, family, point);
    if (attempt.is_put_off) return false;
    state.place =
        found.holds_point ? found.cell : find_in_bucket(mesh, fracture, family, found.cell, point);
    state.rank = found.holds_point
                     ? rank_if_well_inside(canonical(found.tet), point, points.snap_distance(i))
                     : 0;
  }
  points.states[i] = state;
  return true;
}

/// A number for a child that is near those of its siblings, and follows the order of the winners.
DEVICE Index key_of_child(const FractureView& fracture, Index child) {
  const Index old_count = fracture.old_cell_count;
  if (child >= old_count) return 2 * (child - old_count) + 1;
  return 2 * (fracture.family_of(child).first_appended() - old_count);
}

}  // namespace

void relocate_points(Device& device, const MeshView& mesh, const FractureView& fracture,
                     const PlacedPointsView& points, WaitingPoints& waiting) {
  const Span<const Index> items = waiting.runs.items.view();
  // Each point's key takes the place of its run.
  waiting.keys = std::move(waiting.runs.item_to_run);
  const Span<Index> keys = waiting.keys.span();
  const Stage pass = waiting.pass;
  // The cells that were not split come after all the children.
  const auto first_unsplit = static_cast<Index>(2 * (mesh.cells.size() - fracture.old_cell_count));
  const auto has_left = static_cast<Index>(first_unsplit + waiting.cell_count);
  waiting.key_count = has_left;
  const size_t others = pass == Stage::free ? 0 : points.states.size();
  attempt_each<72>(
      device, "relocate", items.size() + others, [=] DEVICE(auto& attempt, Index item) {
        const bool is_listed = item < items.size();
        const Index i = is_listed ? items[item] : item - static_cast<Index>(items.size());
        // Only this byte, which relocation leaves alone, may be read of another thread's point.
        const Stage stage = points.states[i].stage;
        if (stage == Stage::done || takes_part(stage, pass) != is_listed) {
          if (is_listed) keys[item] = has_left;
          return;
        }
        PointState state = points.states[i];
        const bool has_moved = follow(attempt, mesh, fracture, points, i, state);
        if (!is_listed || attempt.is_put_off) return;
        keys[item] = has_moved ? key_of_child(fracture, state.place) : first_unsplit + keys[item];
      });
}

}  // namespace tetrefine::BACKEND
