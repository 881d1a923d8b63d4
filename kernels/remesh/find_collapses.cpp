#include "kernels/remesh/collapses.hpp"
#include "kernels/remesh/proposals.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The attempts of one vertex.
class CollapseSearch {
 public:
  DEVICE CollapseSearch(const RulesView& rules, Seed seed, HalfFace* room)
      : rules_(rules),
        mesh_(rules.surfaces.mesh),
        seed_(seed),
        star_(LoneThread{}, room, mesh_, seed.vertex, seed.cell) {
    if (star_.is_whole() && rules.is(RulesView::on_surface, seed.vertex))
      sheets_.find(rules.surfaces, star_);
  }

  [[nodiscard]] DEVICE Collapse best(const CoarseningGoal& goal) const {
    Collapse best{};
    if (!star_.is_whole() || sheets_.room() == Sheets::Room::none) return best;
    const double present = star_.least_shape(LoneThread{}, mesh_, mesh_.points[seed_.vertex]);
    double to_beat = shape_to_beat(std::min(goal.least_shape, present), 1);
    star_.for_each_neighbour(mesh_, [&](Index into) {
      const double shortness = goal.shortness(rules_, seed_.vertex, into);
      if (!(shortness < 1) || !is_along_room(into)) return;
      Index count = 0;
      const double least = least_shape_after(into, to_beat, count);
      if (least < to_beat || (least == to_beat && best.bucket_size > 0)) return;
      if (count == 0 || !keeps_surfaces(into)) return;
      to_beat = least;
      best = {seed_, into, star_.size(), merit_of_low(shortness), count};
    });
    return best;
  }

 private:
  [[nodiscard]] DEVICE bool is_along_room(Index into) const {
    if (sheets_.room() == Sheets::Room::ridge)
      return into == sheets_.ridge_end(0) || into == sheets_.ridge_end(1);
    return sheets_.room() == Sheets::Room::volume || sheets_.has_edge_to(into);
  }

  /// Whether a cell has the vertex and both of these, so that their edge is there already.
  [[nodiscard]] DEVICE bool are_joined(Index a, Index b) const {
    for (const HalfFace base : star_) {
      const Simplex vertices = mesh_.cells[cell_of(base)].vertices;
      if (vertices.contains(a) && vertices.contains(b)) return true;
    }
    return false;
  }

  /// Counts the cells that are left. Returns less than `floor` as soon as one is, or is too large.
  DEVICE double least_shape_after(Index into, double floor, Index& count) const {
    double least = 1;
    for (const HalfFace base : star_) {
      const Simplex old = mesh_.cells[cell_of(base)].vertices;
      if (old.contains(into)) continue;
      const Tetrahedron tet = mesh_.tetrahedron(old.with(face_of(base), into));
      least = std::min(least, shape(tet));
      if (least < floor || rules_.is_too_large(tet)) return 0;
      for (int k = 0; k < 3; ++k) {
        const Index end = old[face_corner(face_of(base), k)];
        if (rules_.is_too_long(into, end) && !are_joined(into, end)) return 0;
      }
      ++count;
    }
    return least;
  }

  /// Positive cells fill the star as the old ones did, so the topology can change only where cells
  /// that are flat to within rounding lie along a surface, and it would be pressed onto them.
  [[nodiscard]] DEVICE bool keeps_surfaces(Index into) const {
    if (!sheets_.can_slide(rules_.surfaces, mesh_.points[into], into)) return false;
    for (int k = 0; k < sheets_.size(); ++k) {
      const Simplex face = sheets_.face(k);
      if (face.contains(into)) continue;
      bool closes_cell = true;
      for (int end = 1; end <= 2; ++end) {
        if (sheets_.has_face(into, face[end])) continue;
        closes_cell = false;
        if (are_joined(into, face[end]) || rules_.are(RulesView::frozen, into, face[end]))
          return false;
      }
      if (closes_cell && has_cell(face.with(3, into))) return false;
    }
    return true;
  }

  [[nodiscard]] DEVICE bool has_cell(const Simplex& vertices) const {
    bool found = false;
    for (const HalfFace base : star_) {
      found = found || corners_of(mesh_.cells[cell_of(base)].vertices, vertices) == all_corners;
    }
    return found;
  }

  const RulesView& rules_;
  const MeshView& mesh_;
  Seed seed_;
  Star star_;
  Sheets sheets_;
};

}  // namespace

void assess_short_edges(const RulesView& rules, const CoarseningGoal& goal,
                        std::optional<Span<const Index>> cells, Worklist& worklist) {
  worklist.assess(cells, [=] DEVICE(Index cell) -> bool {
    const Simplex vertices = rules.surfaces.mesh.cells[cell].vertices;
    for (int edge = 0; edge < 6; ++edge) {
      if (goal.shortness(rules, vertices[edge_corner(edge, 0)], vertices[edge_corner(edge, 1)]) < 1)
        return true;
    }
    return false;
  });
}

Buffer<Collapse> find_collapses(Device& device, const RulesView& rules, const CoarseningGoal& goal,
                                Worklist& worklist) {
  const Buffer<Seed> listed = worklist.vertices_to_try(rules.vertex_flags, RulesView::fixed);
  const Span<const Seed> seeds = listed.view();
  const Span<Byte> awake = worklist.awake();
  return successful(device,
                    tabulate<Collapse>(device, "try collapses", seeds.size(), [=] DEVICE(Index i) {
                      HalfFace room[Star::capacity];
                      const Collapse collapse = CollapseSearch(rules, seeds[i], room).best(goal);
                      if (collapse.bucket_size == 0) awake[seeds[i].vertex] = 0;
                      return collapse;
                    }));
}

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Collapse> collapses) {
  return list_stars(device, mesh, collapses, true);
}

}  // namespace tetrefine::BACKEND
