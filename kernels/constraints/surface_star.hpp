#pragma once

#include "kernels/constraints/surface_edge.hpp"
#include "kernels/topology/link.hpp"

namespace tetrefine::BACKEND {

/// A vertex may go anywhere within what it lies on. Unless the mesh is curved, a ridge must be
/// straight, and a patch flat.
enum class LiesOn { region, patch, ridge, corner };

/// The surface faces and the ridges at a vertex.
class SurfaceStar {
 public:
  /// A vertex with too many cells or faces counts as a corner.
  template <class Lanes = LoneThread>
  DEVICE SurfaceStar(const ConstraintsView& constraints, const Star& star, const Lanes& team = {})
      : vertex_(star.vertex()) {
    if (!star.is_whole()) return;
    int ridges = 0;
    if (constraints.is_on_surface(vertex_)) {
      if (!list_faces(team, constraints.mesh, star)) return;
      ridges = list_ridges(team, constraints, star);
    }
    if (ridges == 0) lies_on_ = size_ > 0 ? LiesOn::patch : LiesOn::region;
    if (ridges == 2 && is_straight(constraints)) lies_on_ = LiesOn::ridge;
  }

  [[nodiscard]] DEVICE LiesOn lies_on() const { return lies_on_; }
  /// Whether a surface folds back on itself here, as at the front of a crack.
  [[nodiscard]] DEVICE bool is_folded() const { return is_folded_; }
  [[nodiscard]] DEVICE Index ridge_end(int k) const { return ridge_ends_[k]; }

  [[nodiscard]] DEVICE int size() const { return size_; }
  /// The vertex, and the two other corners of a face.
  [[nodiscard]] DEVICE Simplex face(int k) const {
    return {vertex_, faces_[k].left, faces_[k].right, no_index};
  }

  /// Whether the edge to `end` lies on what the vertex does.
  [[nodiscard]] DEVICE bool may_slide_towards(Index end) const {
    if (lies_on_ == LiesOn::ridge) return end == ridge_ends_[0] || end == ridge_ends_[1];
    return lies_on_ == LiesOn::region || has_face(end, end);
  }

  /// Whether the surfaces keep their shape if the vertex goes to `target`, which is the position of
  /// the vertex `merged_into` unless that is `no_index`.
  [[nodiscard]] DEVICE bool may_slide_to(const ConstraintsView& constraints, const Point& target,
                                         Index merged_into = no_index) const {
    for (int k = 0; k < size_; ++k) {
      if (faces_[k].has(merged_into)) continue;
      const Triangle t = constraints.mesh.triangle(face(k));
      if (!(constraints.is_curved ? keeps_side_up(t, target)
                                  : constraints.flatness.can_slide(t, target)))
        return false;
    }
    return true;
  }

  /// Positive cells fill the star as the old ones did, so the topology can change only where cells
  /// that are flat to within rounding lie along a surface, and it would be pressed onto them.
  [[nodiscard]] DEVICE bool may_merge(const ConstraintsView& constraints, const Link& link,
                                      Index into) const {
    if (!may_slide_to(constraints, constraints.mesh.points[into], into)) return false;
    // A curved ridge must not fall onto another.
    if (lies_on_ == LiesOn::ridge &&
        constraints.ridges.contains(edge_between(ridge_ends_[0], ridge_ends_[1])))
      return false;
    for (int k = 0; k < size_; ++k) {
      if (faces_[k].has(into)) continue;
      bool closes_cell = true;
      for (int i = 1; i <= 2; ++i) {
        const Index end = face(k)[i];
        if (has_face(into, end)) continue;
        closes_cell = false;
        if (link.joins(into, end) || !constraints.may_change_in_surface(into, end)) return false;
      }
      for (Index i = 0; closes_cell && i < link.size(); ++i) {
        if (corners_of(link.cell(i), face(k).with(3, into)) == all_corners) return false;
      }
    }
    return true;
  }

 private:
  static constexpr int capacity = 48;

  struct Face {
    HalfFace face;
    Index left;
    Index right;

    [[nodiscard]] DEVICE bool has(Index vertex) const { return left == vertex || right == vertex; }
    [[nodiscard]] DEVICE Index other(Index vertex) const { return left == vertex ? right : left; }
  };

  [[nodiscard]] DEVICE bool has_face(Index a, Index b) const {
    bool found = false;
    for (int k = 0; k < size_; ++k) found = found || (faces_[k].has(a) && faces_[k].has(b));
    return found;
  }

  /// Returns whether they fit.
  template <class Lanes>
  DEVICE bool list_faces(const Lanes& team, const MeshView& mesh, const Star& star) {
    bool do_fit = true;
    const auto is_listed = [&](Index k) {
      const HalfFace face = star.inner_face(k);
      return face < mesh.across(face) && mesh.is_surface(face);
    };
    for_each_passing(team, 3 * star.size(), is_listed, [&](Index k) {
      const Simplex rim = mesh.vertices_of(star[k / 3]);
      do_fit = size_ < capacity;
      if (do_fit) faces_[size_++] = {star.inner_face(k), rim[(k + 1) % 3], rim[(k + 2) % 3]};
    });
    return do_fit;
  }

  /// Returns how many there are, or any number over 2.
  template <class Lanes>
  DEVICE int list_ridges(const Lanes& team, const ConstraintsView& constraints, const Star& star) {
    int count = 0;
    const auto add = [&](Index end) {
      if (end != ridge_ends_[0] && end != ridge_ends_[1] && count++ < 2)
        ridge_ends_[count - 1] = end;
    };
    const auto end_of_face = [&](Index k) {
      return k % 2 == 0 ? faces_[k / 2].left : faces_[k / 2].right;
    };
    const auto starts_ridge = [&](Index k) {
      for (Index earlier = 0; earlier < k / 2; ++earlier) {
        if (faces_[earlier].has(end_of_face(k))) return false;
      }
      return is_ridge(constraints, end_of_face(k));
    };
    for_each_passing(team, 2 * size_, starts_ridge, [&](Index k) { add(end_of_face(k)); });
    is_folded_ = team.any(is_folded_);

    // A stored line need not lie on a face.
    const MeshView& mesh = constraints.mesh;
    const auto end_of_cell = [&](Index k) { return mesh.vertices_of(star[k / 3])[k % 3]; };
    const auto is_free_line = [&](Index k) {
      const Index end = end_of_cell(k);
      return constraints.is_on_surface(end) && !has_face(end, end) &&
             constraints.line_of(vertex_, end) != no_index;
    };
    for_each_passing(team, mesh.lines.slots.empty() ? 0 : 3 * star.size(), is_free_line,
                     [&](Index k) { add(end_of_cell(k)); });
    return count;
  }

  DEVICE bool is_ridge(const ConstraintsView& constraints, Index end) {
    SurfaceEdge edge(vertex_, end);
    for (int k = 0; k < size_; ++k) {
      if (faces_[k].has(end)) edge.add(faces_[k].face, faces_[k].other(end));
    }
    if (!edge.is_ridge(constraints)) return false;
    is_folded_ = is_folded_ || edge.is_fold(constraints);
    return true;
  }

  [[nodiscard]] DEVICE bool is_straight(const ConstraintsView& constraints) const {
    const Span<const Point> points = constraints.mesh.points;
    const bool is_smooth = constraints.ridges.contains(edge_between(vertex_, ridge_ends_[0])) &&
                           constraints.ridges.contains(edge_between(vertex_, ridge_ends_[1]));
    return (is_smooth || constraints.flatness.is_between(points[ridge_ends_[0]], points[vertex_],
                                                         points[ridge_ends_[1]])) &&
           constraints.line_of(vertex_, ridge_ends_[0]) ==
               constraints.line_of(vertex_, ridge_ends_[1]);
  }

  Index vertex_;
  LiesOn lies_on_ = LiesOn::corner;
  bool is_folded_ = false;
  Index ridge_ends_[2] = {no_index, no_index};
  int size_ = 0;
  Face faces_[capacity];
};

}  // namespace tetrefine::BACKEND
