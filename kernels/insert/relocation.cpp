#include "kernels/insert/relocation.hpp"

#include "kernels/insert/nearest_face.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The child of one cell that holds the point, or `no_index` if none does.
DEVICE Index find_among_siblings(const MeshView& mesh, const Family& family, const Point& point) {
  // Face `c` of any child parts it from the child at corner `c`, so a knock-out finds the holder.
  Index holder = no_index;
  Tetrahedron tet{};
  int children = 0;
  for (int corner = 0; corner < 4; ++corner) {
    if (!family.has_child_at(corner)) continue;
    if (++children == 1 || side_of_face(tet, corner, point) < 0) {
      holder = family.child_at(corner);
      tet = mesh.tetrahedron(holder);
    }
  }
  // A vertex slightly off its face or edge shifts the walls between the cells of the bucket.
  return children == 4 || contains(tet, point) ? holder : no_index;
}

/// How far the point is beyond the cell's planes, or -1 if the cell holds it exactly.
DEVICE double distance_beyond(const Tetrahedron& tet, const Point& point) {
  double farthest = -1;
  for (int face = 0; face < 4; ++face) {
    const double side = side_of_face(tet, face, point);
    if (side < 0) farthest = std::max(farthest, -side / length(normal(face_of(tet, face))));
  }
  return farthest;
}

/// The child that holds the point. If rounding has left it outside them all, the nearest.
DEVICE Index find_in_bucket(const MeshView& mesh, const FractureView& fracture,
                            const Family& family, const Point& point) {
  Index best = family.child_of_rank(0);
  double least = infinity;
  fracture.for_each_child_in_bucket(family, [&](Index child) {
    if (least < 0) return;
    const double beyond = distance_beyond(mesh.tetrahedron(child), point);
    if (beyond < least) {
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

}  // namespace

void relocate_points(Device& device, const MeshView& mesh, const FractureView& fracture,
                     const PlacedPointsView& points, std::optional<Span<const Index>> listed) {
  const Span<const Index> list = listed.value_or(Span<const Index>());
  for_each(device, "relocate", listed ? list.size() : points.states.size(), [=] DEVICE(Index item) {
    const Index i = list.empty() ? item : list[item];
    PointState state = points.states[i];
    if (state.stage == Stage::done) return;
    const Family family = fracture.family_of(state.place);
    if (!family.is_split()) return;
    const Point point = points.positions[i];
    if (state.is_on_surface()) {
      const HalfFace face = find_nearest_surface(mesh, fracture, family, state.face, point,
                                                 points.tolerances.rounding());
      state.place = cell_of(face);
      state.face = static_cast<Byte>(face_of(face));
    } else {
      state.place = find_among_siblings(mesh, family, point);
      if (state.place == no_index) state.place = find_in_bucket(mesh, fracture, family, point);
    }
    points.states[i] = state;
  });
}

}  // namespace tetrefine::BACKEND
