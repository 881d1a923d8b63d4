#include "kernels/geometry/ordering.hpp"
#include "kernels/geometry/signs.hpp"
#include "kernels/operations/delaunay/cavity_builder.hpp"
#include "kernels/operations/delaunay/cloud.hpp"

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

struct CloudRule {
  const MeshView& mesh;
  Index ghost;
  Point point;

  DEVICE static bool is_split(const CavityBuilder& /*cavity*/, Index /*item*/) { return false; }
  DEVICE static bool can_cross(HalfFace /*face*/, HalfFace /*beyond*/) { return true; }

  /// The sphere of a ghost cell is the open half-space beyond its face, and the face's own disc.
  template <class Attempt>
  [[nodiscard]] DEVICE bool takes(Attempt& attempt, Index cell) const {
    Simplex finite = mesh.cells[cell].vertices;
    if (finite.contains(ghost)) {
      const int face = finite.find(ghost);
      const Triangle hull = mesh.triangle(face_vertices(finite, face));
      const double side = orientation(attempt, {point, hull.a, hull.b, hull.c});
      if (side != 0 || !Attempt::is_last) return side > 0;
      finite = mesh.cells[cell_of(mesh.across(half_face(cell, face)))].vertices;
    }
    const double inside = in_sphere(attempt, mesh.tetrahedron(finite), point);
    return inside != 0 || !Attempt::is_last ? inside > 0
                                            : wins_tie(mesh.tetrahedron(finite), point);
  }
};

/// Few huge cavities can win together, so few are grown. The oldest candidate has no limit, so
/// some candidate can always win. Insertion into a mesh has none at all, since its oldest may be
/// lost.
DEVICE Index cell_limit_of(Index candidate, Index cell_count) {
  if (candidate == 0) return no_index;
  // The floors let an ordinary scan's largest cavities through.
  constexpr Index scratch = CavityNeeds::last_scratch_words / cavity_words_a_cell;
  const Index least =
      std::max(scratch * CavityBuilder::growth * CavityBuilder::growth, cell_count / 2048);
  return std::max(least, cell_count / candidate);
}

}  // namespace

void grow_in_cloud(Device& device, const MeshView& mesh, Index ghost, const CloudSeeds& seeds,
                   const CavityPoolView& pool) {
  const Span<const Point> positions = seeds.positions.view();
  const Span<const Split> splits = seeds.splits.view();
  const auto build = [=] DEVICE(auto& attempt, const Team& team, Index i) {
    CavityBuilder cavity(team, mesh, pool, i,
                         cell_limit_of(i, static_cast<Index>(mesh.cells.size())));
    const CloudRule rule{mesh, ghost, positions[i]};
    if (cavity.start(attempt, splits[i]) && cavity.grow(attempt, rule)) cavity.finish();
  };
  attempt_each_in_teams<CavityNeeds>(device, "grow", splits.size(), build);
}

}  // namespace tetrefine::BACKEND
