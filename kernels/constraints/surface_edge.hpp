#pragma once

#include "kernels/constraints/constraints_view.hpp"

namespace tetrefine::BACKEND {

/// The surface faces on an edge.
class SurfaceEdge {
 public:
  DEVICE SurfaceEdge(Index a, Index b) : a_(a), b_(b) {}
  /// Finds them round the edge, which is one of `start`.
  DEVICE SurfaceEdge(const ConstraintsView& constraints, Index start, Index a, Index b)
      : a_(a), b_(b) {
    const MeshView& mesh = constraints.mesh;
    const Simplex edge = edge_between(a, b);
    visit_shell(mesh, start, edge, [&](Index index, const Cell& cell) {
      const Corners others = all_corners ^ corners_of(cell.vertices, edge);
      for (Corners left = others; left != 0; left &= left - 1) {
        const HalfFace face = half_face(index, lowest_bit(left));
        if (face < mesh.across(face) && mesh.is_surface(face))
          add(face, cell.vertices[lowest_bit(others ^ (1U << lowest_bit(left)))]);
      }
      return true;
    });
  }

  /// `tip` is the face's third corner.
  DEVICE void add(HalfFace face, Index tip) {
    if (count_ < 2) {
      faces_[count_] = face;
      tips_[count_] = tip;
    }
    ++count_;
  }

  [[nodiscard]] DEVICE bool is_in_region(const ConstraintsView& constraints) const {
    return count_ == 0 && constraints.line_of(a_, b_) == no_index;
  }
  /// Whether it is a stored line, or a surface bends, branches, ends or changes its tags there.
  [[nodiscard]] DEVICE bool is_ridge(const ConstraintsView& constraints) const {
    if (count_ == 2 && (constraints.is_curved ? constraints.ridges.contains(edge_between(a_, b_))
                                              : bends(constraints)))
      return true;
    return is_border(constraints);
  }
  /// The same, whatever its shape.
  [[nodiscard]] DEVICE bool is_border(const ConstraintsView& constraints) const {
    if (count_ != 0 && (count_ != 2 || !constraints.have_same_tags(faces_[0], faces_[1])))
      return true;
    return constraints.line_of(a_, b_) != no_index;
  }
  /// Whether a surface folds back on itself there, as at the front of a crack.
  [[nodiscard]] DEVICE bool is_fold(const ConstraintsView& constraints) const {
    return count_ == 2 && bends(constraints) && constraints.flatness.is_flat(hinge(constraints));
  }
  /// The third corner of the only other face, or `no_index`.
  [[nodiscard]] DEVICE Index tip_beyond(Index tip) const {
    return count_ != 2 ? no_index : tips_[0] == tip ? tips_[1] : tips_[0];
  }

 private:
  [[nodiscard]] DEVICE Tetrahedron hinge(const ConstraintsView& constraints) const {
    return constraints.mesh.tetrahedron({a_, b_, tips_[0], tips_[1]});
  }
  [[nodiscard]] DEVICE bool bends(const ConstraintsView& constraints) const {
    const Tetrahedron h = hinge(constraints);
    return !constraints.flatness.is_flat_hinge(h[0], h[1], h[2], h[3]);
  }

  Index a_;
  Index b_;
  int count_ = 0;
  HalfFace faces_[2] = {};
  Index tips_[2] = {};
};

}  // namespace tetrefine::BACKEND
