#include "kernels/delaunay/cavity_builder.hpp"
#include "kernels/geometry/ordering.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Decides a tie as if each point's lift were raised a little, each by far more than those that
/// precede it. That is a consistent choice of one Delaunay triangulation, with no flat cell.
DEVICE OUT_OF_LINE bool wins_tie(Tetrahedron tet, Point point) {
  for (Corners left = all_corners;;) {
    int last = -1;
    for (int corner = 0; corner < 4; ++corner) {
      if (has_bit(left, corner) && precedes(last < 0 ? point : tet[last], tet[corner]))
        last = corner;
    }
    if (last < 0) return false;
    // Raising a corner raises the sphere's plane over the point if its weight is positive.
    const double weight = side_of_face(tet, last, point);
    if (weight != 0) return weight > 0;
    left ^= 1U << last;
  }
}

/// The sphere of a ghost cell is the open half-space beyond its face, and the face's own disc.
DEVICE bool is_in_conflict(const MeshView& mesh, Index ghost, Index cell, const Point& point) {
  const Simplex vertices = mesh.cells[cell].vertices;
  Tetrahedron tet = mesh.tetrahedron(vertices);
  if (vertices.contains(ghost)) {
    const int face = vertices.find(ghost);
    const double side = side_of_face(tet, face, point);
    if (side != 0) return side > 0;
    tet = mesh.tetrahedron(cell_of(mesh.across(half_face(cell, face))));
  }
  const double inside = in_sphere(tet, point);
  return inside != 0 ? inside > 0 : wins_tie(tet, point);
}

}  // namespace

void grow_in_cloud(Device& device, const MeshView& mesh, Index ghost, const Sites& sites,
                   const CavityRoom& room) {
  for_each_team(device, "grow", sites.splits.size(), [=] DEVICE(const Team& team, Index i) {
    const Point point = sites.positions[i];
    CavityBuilder cavity(team, mesh, room, i);
    const auto joins = [&](HalfFace /*face*/, Index cell) {
      return is_in_conflict(mesh, ghost, cell, point);
    };
    if (!cavity.grow(sites.splits[i], joins)) return;
    cavity.finish([&](HalfFace face) { return !cavity.holds_beyond(face); });
  });
}

}  // namespace tetrefine::BACKEND
