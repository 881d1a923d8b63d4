#include "kernels/geometry/signs.hpp"
#include "kernels/operations/delaunay/cavity_builder.hpp"
#include "kernels/operations/delaunay/mesh_points.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A cavity in a mesh that has surfaces and need not be Delaunay. The cells of its split always
/// stay, and by themselves they are a valid cavity.
template <class Attempt>
class ConstrainedCavity {
 public:
  DEVICE ConstrainedCavity(Attempt& attempt, const Team& team, const MeshView& mesh,
                           const CavityPoolView& pool, Index candidate, const Split& split,
                           const Point& point, CellFloor least)
      : attempt_(attempt),
        team_(team),
        mesh_(mesh),
        cavity_(team, mesh, pool, candidate),
        split_(split),
        point_(point),
        least_(least) {}

  DEVICE void build() {
    if (attempt_.put_off_if(splits_face_or_edge()) || !cavity_.start(attempt_, split_)) return;
    bool has_hidden = false;
    for (Word limit = 4 * (Word{split_.bucket_size} + most_when_flawed);
         !has_hidden && !cavity_.is_grown(); limit *= 2) {
      if (!cavity_.grow(attempt_, *this, static_cast<Index>(std::min(limit, Word{no_index}))))
        return;
      has_hidden = has_hidden_wall();
    }
    if (has_hidden || may_swallow()) {
      if (attempt_.put_off()) return;
      if (has_hidden || last_swallower() > 0) shrink();
    }
    cavity_.finish();
  }

  /// Whether the point splits the face.
  [[nodiscard]] DEVICE bool is_split(const CavityBuilder& cavity, Index item) const {
    return Attempt::is_last && splits_face_or_edge() &&
           face_has(cavity.vertices_of(item), split_.support);
  }
  [[nodiscard]] DEVICE bool can_cross(HalfFace face, HalfFace beyond) const {
    return may_swallow_face(mesh_, face, beyond);
  }
  [[nodiscard]] DEVICE bool takes(Attempt& attempt, Index cell) const {
    return in_sphere(attempt, mesh_.tetrahedron(cell), point_) > 0;
  }

 private:
  /// In a Delaunay mesh no cavity has a flaw. In any other, spheres can be as large as the mesh,
  /// and so would be the time to grow and shrink each cavity.
  static constexpr Index most_when_flawed = 96;

  [[nodiscard]] DEVICE bool splits_face_or_edge() const { return split_.support[3] == no_index; }

  [[nodiscard]] DEVICE bool may_meet_edges_that_stay() const {
    return splits_face_or_edge() || !mesh_.lines.slots.empty() || !mesh_.frozen.empty();
  }

  DEVICE void shrink() {
    cavity_.keep_first(split_.bucket_size + most_when_flawed);
    for (Index last = 1; last > 0;) {
      while (drop_hidden_cells()) {
      }
      last = last_swallower();
      cavity_.drop(last > 0 && team_.lane == 0 ? cavity_.cell(last) : no_index);
    }
    cavity_.list_anew([&](Index item) { return is_wall(item); });
  }

  [[nodiscard]] DEVICE bool is_wall(Index item) const {
    const HalfFace beyond = cavity_.beyond(item);
    return !is_split(cavity_, item) &&
           !(can_cross(cavity_.face_at(item), beyond) && cavity_.holds(cell_of(beyond)));
  }

  /// Whether the cell that a wall would get is inverted or too poor.
  [[nodiscard]] DEVICE bool is_hidden(Index item) const {
    const Tetrahedron child =
        mesh_.tetrahedron(cavity_.vertices(item / 4)).with(face_of(item), point_);
    const double volume = orientation(attempt_, child);
    if (attempt_.is_put_off || is_no_higher(child, volume, least_.height)) return true;
    return least_.quality > 0 && (attempt_.put_off() || quality(child) < least_.quality);
  }

  [[nodiscard]] DEVICE bool has_hidden_wall() const {
    bool found = false;
    for (Index k = team_.lane; k < cavity_.wall_count() && !found; k += Team::size) {
      found = cavity_.wall(k) / 4 >= split_.bucket_size && is_hidden(cavity_.wall(k));
    }
    return team_.any(found);
  }

  /// Round a point that sees them all, the walls form a sphere, whose vertices Euler's formula
  /// counts.
  [[nodiscard]] DEVICE bool may_swallow() const {
    if (may_meet_edges_that_stay()) return true;
    const TeamTable vertices = cavity_.vertex_table();
    Index count = 0;
    for (Index first = 0; first < cavity_.count() + 3; first += Team::size) {
      const Index k = first + team_.lane;
      const Index vertex = k < 4 ? split_.support[static_cast<int>(k)]
                                 : cavity_.far_corner(std::min(k - 3, cavity_.count() - 1));
      count += count_bits(team_.ballot(k < cavity_.count() + 3 && vertices.insert(vertex, vertex)));
    }
    return count != cavity_.wall_count() / 2 + 2;
  }

  /// Dropping a cell can only expose more faces, so the order does not change what is left.
  DEVICE bool drop_hidden_cells() {
    bool has_dropped = false;
    const Index end = 4 * cavity_.count();
    for (Index first = 4 * split_.bucket_size; first < end; first += Team::size) {
      const Index item = first + team_.lane;
      const Index cell = item < end ? cavity_.cell(item / 4) : no_index;
      const bool goes = item < end && cavity_.holds(cell) && is_wall(item) && is_hidden(item);
      if (!team_.any(goes)) continue;
      cavity_.drop(team_.is_first_with(goes ? cell : no_index) && goes ? cell : no_index);
      has_dropped = true;
    }
    return has_dropped;
  }

  /// Whether an edge is a stored line, may not be split, or is a side of a stored triangle that the
  /// point splits. Any other stored triangle is a face of the cavity, and so keeps its sides.
  [[nodiscard]] DEVICE bool must_stay(const Simplex& edge) const {
    if (mesh_.lines.contains(edge) || !may_split(mesh_, edge)) return true;
    const Simplex& support = split_.support;
    if (vertex_count_of(support) == 4) return false;
    const bool has_first = support.contains(edge[0]);
    const bool has_second = support.contains(edge[1]);
    if (vertex_count_of(support) == 3) {
      return has_first && has_second && mesh_.triangles.contains(support);
    }
    return has_first != has_second &&
           mesh_.triangles.contains(sorted(support.with(2, has_first ? edge[1] : edge[0])));
  }

  [[nodiscard]] DEVICE bool swallows_edge(Index cell, const Simplex& edge) const {
    return visit_shell(mesh_, cell, edge, [&](Index other, const Cell& record) {
      const Corners faces_on_edge = all_corners ^ corners_of(record.vertices, edge);
      return cavity_.holds(other) && (record.neighbours.matches(no_index) & faces_on_edge) == 0;
    });
  }

  [[nodiscard]] DEVICE bool swallows_something(Index cell, const TeamTable& outer_vertices) const {
    const Simplex vertices = mesh_.cells[cell].vertices;
    for (int corner = 0; corner < 4; ++corner) {
      if (!outer_vertices.contains(vertices[corner])) return true;
    }
    if (!may_meet_edges_that_stay()) return false;
    NO_UNROLL
    for (int k = 0; k < 6; ++k) {
      const Simplex edge = subsimplex(vertices, corners_of_edge(k));
      if (must_stay(edge) && swallows_edge(cell, edge)) return true;
    }
    return false;
  }

  /// The last cell, the farthest, that has a vertex or a kept edge inside the cavity, or else 0.
  [[nodiscard]] DEVICE Index last_swallower() const {
    const TeamTable outer_vertices = cavity_.vertex_table();
    for (Index item = team_.lane; item < 4 * cavity_.count(); item += Team::size) {
      if (!cavity_.holds(cavity_.cell(item / 4)) || !is_wall(item)) continue;
      const Simplex corners = cavity_.vertices_of(item);
      for (int k = 0; k < 3; ++k) outer_vertices.insert(corners[k], corners[k]);
    }
    team_.sync();
    Index last = 0;
    for (Index k = split_.bucket_size + team_.lane; k < cavity_.count(); k += Team::size) {
      const Index cell = cavity_.cell(k);
      if (cavity_.holds(cell) && swallows_something(cell, outer_vertices)) last = k;
    }
    return team_.max(last);
  }

  Attempt& attempt_;
  const Team& team_;
  const MeshView& mesh_;
  CavityBuilder cavity_;
  const Split& split_;
  const Point& point_;
  CellFloor least_;
};

}  // namespace

void grow_in_mesh(Device& device, const MeshView& mesh, CellFloor least,
                  Span<const Point> positions, Span<const Split> splits,
                  const CavityPoolView& pool) {
  const auto build = [=] DEVICE(auto& attempt, const Team& team, Index i) {
    ConstrainedCavity(attempt, team, mesh, pool, i, splits[i], positions[i], least).build();
  };
  attempt_each_in_teams<CavityNeeds>(device, "grow", splits.size(), build);
}

}  // namespace tetrefine::BACKEND
