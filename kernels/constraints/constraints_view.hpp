#pragma once

// What a vertex, an edge, a face or a cell may do. The reason may be a surface, a tag, a pin, a
// load or a frozen part; operations only ask. For what a vertex lies on, see `SurfaceStar`.

#include "kernels/constraints/flatness.hpp"
#include "kernels/topology/shell.hpp"

namespace tetrefine::BACKEND {

/// The bits of `Label::constraints`.
namespace vertex_flag {
/// It is on a surface or a stored line.
inline constexpr Index on_surface = 1;
/// It neither moves nor goes.
inline constexpr Index fixed = 2;
/// No surface edge between two such vertices is made or taken away.
inline constexpr Index stiff = 4;
/// See `Label::shared`.
inline constexpr Index shared = 8;
/// It is fixed and stiff by the caller's wish, which lasts.
inline constexpr Index pinned = 16;
/// Ridges meet or bend at it.
inline constexpr Index corner = 32;
/// What it lies on is known, and no change alters that.
inline constexpr Index examined = 64;
/// See `Constraints::flag_wedges`.
inline constexpr Index at_wedge = 128;
/// The higher bits count its moves, which among thin cells could go on for thousands of rounds.
inline constexpr Index one_move = 256;
inline constexpr Index last_move = 32 * one_move;
}  // namespace vertex_flag

/// It needs only the mesh's view, so that a step with no constraints pays nothing for them.
DEVICE inline bool may_split(const MeshView& mesh, const Simplex& support) {
  return !mesh.frozen.has(support);
}

/// Whether a cavity may grow across a face, which has `beyond` on its other side.
DEVICE inline bool may_swallow_face(const MeshView& mesh, HalfFace face, HalfFace beyond) {
  return !mesh.is_surface(face, beyond) &&
         (mesh.frozen.empty() || may_split(mesh, mesh.vertices_of(face)));
}

/// It holds until the mesh next changes.
struct ConstraintsView {
  MeshView mesh;
  /// The `Label::patch` of the stored triangles and lines.
  Span<const Index> triangle_patches;
  Span<const Index> line_patches;
  /// For each tag, whether its cells stay as they are. Empty if none do.
  Span<const Byte> pinned_tags;
  Flatness flatness;
  /// In a curved mesh a surface bends only at these. `changes.hpp` judges its other changes.
  bool is_curved = false;
  SimplexTableView ridges;

  [[nodiscard]] DEVICE bool is_on_surface(Index vertex) const {
    return has(vertex, vertex_flag::on_surface);
  }
  [[nodiscard]] DEVICE bool may_go(Index vertex) const { return !has(vertex, vertex_flag::fixed); }
  [[nodiscard]] DEVICE bool is_corner(Index vertex) const {
    return has(vertex, vertex_flag::corner);
  }
  [[nodiscard]] DEVICE bool is_shared(Index vertex) const {
    return has(vertex, vertex_flag::shared);
  }
  [[nodiscard]] DEVICE bool is_at_wedge(Index vertex) const {
    return has(vertex, vertex_flag::at_wedge);
  }
  [[nodiscard]] DEVICE bool may_move(Index vertex) const {
    return may_go(vertex) && mesh.constraints[vertex] < vertex_flag::last_move;
  }

  /// If not, the edge lies in a region.
  [[nodiscard]] DEVICE bool may_be_on_surface(Index a, Index b) const {
    return is_on_surface(a) && is_on_surface(b);
  }
  /// `no_index` if the edge is no stored line.
  [[nodiscard]] DEVICE Index line_of(Index a, Index b) const {
    return patch_at(mesh.lines.find(edge_between(a, b)), line_patches);
  }
  /// Whether an edge between the two may come into a surface, or leave one.
  [[nodiscard]] DEVICE bool may_change_in_surface(Index a, Index b) const {
    return !has(a, vertex_flag::stiff) || !has(b, vertex_flag::stiff);
  }
  /// Whether a surface edge between the two must stay whole.
  [[nodiscard]] DEVICE bool is_pinned(Index a, Index b) const {
    return has(a, vertex_flag::pinned) && has(b, vertex_flag::pinned);
  }
  /// `faces` are the first of the `count` surface faces on the edge (a, b). Two end at c and d, and
  /// the edge between those takes its place.
  [[nodiscard]] DEVICE bool may_remove_edge(Index a, Index b, int count, const HalfFace* faces,
                                            Index c, Index d) const {
    if (!may_be_on_surface(a, b)) return true;
    if (line_of(a, b) != no_index || mesh.frozen.has(edge_between(a, b)) ||
        !mesh.pinched_edges.cells_round(edge_between(a, b)).empty())
      return false;
    if (count != 2) return count == 0;
    const Tetrahedron quad = mesh.tetrahedron({a, b, c, d});
    return may_change_in_surface(a, b) && may_change_in_surface(c, d) &&
           (is_curved ? !ridges.contains(edge_between(a, b)) && keeps_side_up(quad)
                      : flatness.can_flip(quad)) &&
           have_same_tags(faces[0], faces[1]);
  }
  /// Whether an edge of a cell may come into a surface: it must be in no other.
  [[nodiscard]] DEVICE bool may_lay_bare(Index start, const Simplex& edge) const {
    return visit_shell(mesh, start, edge, [&](Index index, const Cell& cell) {
      const Corners others = all_corners ^ corners_of(cell.vertices, edge);
      return !mesh.is_surface(half_face(index, lowest_bit(others))) &&
             !mesh.is_surface(half_face(index, lowest_bit(others & (others - 1))));
    });
  }

  [[nodiscard]] DEVICE bool may_remove_face(HalfFace face) const {
    return may_swallow_face(mesh, face, mesh.across(face));
  }
  /// Whether two faces lie between the same tags, and are stored with the same one.
  [[nodiscard]] DEVICE bool have_same_tags(HalfFace a, HalfFace b) const {
    const auto sides = [&](HalfFace face) {
      const HalfFace other = mesh.across(face);
      return edge_key(mesh.tag_of(cell_of(face)),
                      other == no_index ? no_index : mesh.tag_of(cell_of(other)));
    };
    const auto stored = [&](HalfFace face) {
      return patch_at(mesh.triangles.find(sorted(mesh.vertices_of(face))), triangle_patches);
    };
    return sides(a) == sides(b) && stored(a) == stored(b);
  }

  [[nodiscard]] DEVICE bool may_replace(Index cell) const {
    return pinned_tags.empty() || pinned_tags[mesh.tag_of(cell)] == 0;
  }

 private:
  [[nodiscard]] DEVICE bool has(Index vertex, Index flag) const {
    return (mesh.constraints[vertex] & flag) != 0;
  }
  [[nodiscard]] DEVICE static Index patch_at(Index element, Span<const Index> patches) {
    return element == no_index ? no_index : patches[element];
  }
};

}  // namespace tetrefine::BACKEND
