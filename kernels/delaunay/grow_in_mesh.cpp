#include "kernels/delaunay/cavity_builder.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A cavity in a mesh that has surfaces and need not be Delaunay. The cells of its split always
/// stay, and by themselves they are a valid cavity.
class ConstrainedCavity {
 public:
  DEVICE ConstrainedCavity(const Team& team, const MeshView& mesh, const CavityRoom& room,
                           const Sites& sites, Index candidate, CellFloor least)
      : team_(team),
        mesh_(mesh),
        cavity_(team, mesh, room, candidate),
        split_(sites.splits[candidate]),
        point_(sites.positions[candidate]),
        least_(least) {}

  DEVICE void build() {
    const auto joins = [&](HalfFace face, Index cell) {
      return !mesh_.is_surface(face) && in_sphere(mesh_.tetrahedron(cell), point_) > 0;
    };
    if (!cavity_.grow(split_, joins)) return;
    while (drop_hidden_cells() || drop_one_swallower()) {
    }
    cavity_.finish([&](HalfFace face) { return is_coned(face); });
  }

 private:
  /// A face of a held cell gets a new cell if it bounds the cavity and the point does not split it.
  [[nodiscard]] DEVICE bool is_coned(HalfFace face) const {
    if (vertex_count_of(split_.support) < 4 && face_has(mesh_.vertices_of(face), split_.support))
      return false;
    return !cavity_.holds_beyond(face) || mesh_.is_surface(face);
  }

  [[nodiscard]] DEVICE bool has_hidden_face(Index cell) const {
    const Tetrahedron tet = mesh_.tetrahedron(cell);
    bool is_hidden = false;
    NO_UNROLL
    for (int face = 0; face < 4; ++face) {
      if (!is_coned(half_face(cell, face))) continue;
      const Tetrahedron child = tet.with(face, point_);
      is_hidden = is_hidden || orientation(child) <= least_.height * widest_face(child) ||
                  (least_.quality > 0 && quality(child) < least_.quality);
    }
    return is_hidden;
  }

  /// Dropping a cell can only expose more faces, so the order does not change what is left.
  DEVICE bool drop_hidden_cells() {
    bool has_dropped = false;
    for (Index first = split_.bucket_size; first < cavity_.count(); first += Team::size) {
      const Index k = first + team_.lane;
      const bool goes =
          k < cavity_.count() && cavity_.holds(cavity_.cell(k)) && has_hidden_face(cavity_.cell(k));
      if (!team_.any(goes)) continue;
      cavity_.drop(goes ? cavity_.cell(k) : no_index);
      has_dropped = true;
    }
    return has_dropped;
  }

  /// Whether an edge is a stored line, or a side of a stored triangle that the point splits. Any
  /// other stored triangle is a face of the cavity, and so keeps its sides.
  [[nodiscard]] DEVICE bool must_stay(const Simplex& edge) const {
    if (mesh_.lines.contains(edge)) return true;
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
    return visit_bouquet(mesh_, cell, edge, [&](Index other, const Cell& record) {
      const Corners faces_on_edge = all_corners ^ corners_of(record.vertices, edge);
      return cavity_.holds(other) && (record.neighbours.matches(no_index) & faces_on_edge) == 0;
    });
  }

  [[nodiscard]] DEVICE bool swallows_something(Index cell, const TeamTable& outer_vertices) const {
    const Simplex vertices = mesh_.cells[cell].vertices;
    for (int corner = 0; corner < 4; ++corner) {
      if (!outer_vertices.contains(vertices[corner])) return true;
    }
    if (mesh_.lines.slots.empty() && vertex_count_of(split_.support) == 4) return false;
    NO_UNROLL
    for (int k = 0; k < 6; ++k) {
      const Simplex edge = subsimplex(vertices, corners_of_edge(k));
      if (must_stay(edge) && swallows_edge(cell, edge)) return true;
    }
    return false;
  }

  /// Drops the last cell, the farthest, that has a vertex or a kept edge inside the cavity.
  DEVICE bool drop_one_swallower() {
    const TeamTable outer_vertices = cavity_.vertex_table();
    for (Index item = team_.lane; item < 4 * cavity_.count(); item += Team::size) {
      const HalfFace face = cavity_.face_at(item);
      if (!cavity_.holds(cell_of(face)) || !is_coned(face)) continue;
      const Simplex corners = mesh_.vertices_of(face);
      for (int k = 0; k < 3; ++k) outer_vertices.insert(corners[k], corners[k]);
    }
    team_.sync();
    Index last = 0;
    for (Index k = split_.bucket_size + team_.lane; k < cavity_.count(); k += Team::size) {
      const Index cell = cavity_.cell(k);
      if (cavity_.holds(cell) && swallows_something(cell, outer_vertices)) last = k;
    }
    last = team_.max(last);
    if (last > 0) cavity_.drop(team_.lane == 0 ? cavity_.cell(last) : no_index);
    return last > 0;
  }

  const Team& team_;
  const MeshView& mesh_;
  CavityBuilder cavity_;
  Split split_;
  Point point_;
  CellFloor least_;
};

}  // namespace

void grow_in_mesh(Device& device, const MeshView& mesh, CellFloor least, const Sites& sites,
                  const CavityRoom& room) {
  for_each_team(device, "grow", sites.splits.size(), [=] DEVICE(const Team& team, Index i) {
    ConstrainedCavity(team, mesh, room, sites, i, least).build();
  });
}

}  // namespace tetrefine::BACKEND
