#pragma once

// How much of one tetrahedron lies in another.

#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// The four half-spaces of a positive tetrahedron, which cut others down to their part inside it.
class Clipper {
 public:
  DEVICE explicit Clipper(const Tetrahedron& tet) {
    for (int face = 0; face < 4; ++face) {
      const Triangle t = face_of(tet, face);
      const Point u = absolute(t.b - t.a);
      const Point v = absolute(t.c - t.a);
      const Point magnitude{u.y * v.z + u.z * v.y, u.z * v.x + u.x * v.z, u.x * v.y + u.y * v.x};
      planes_[face] = {t.a, normal(t), 0x1p-49 * magnitude};
    }
  }

  /// The share of a tetrahedron's volume that is inside.
  [[nodiscard]] DEVICE double share_of(const Tetrahedron& tet) const {
    // Each plane cuts a piece three times at most, and each cut sets one half aside.
    Piece pieces[1 + 4 * 3];
    pieces[0].share = 1;
    for (int face = 0; face < 4; ++face) {
      for (int k = 0; k < 4; ++k) pieces[0].depths[k][face] = planes_[face].depth_of(tet[k]);
      if (pieces[0].corner_inside(face) < 0) return 0;
    }
    double inside = 0;
    for (int top = 0; top >= 0;) {
      Piece& piece = pieces[top];
      const Crossing crossing = piece.find_crossing();
      if (crossing.face < 4 && crossing.inner >= 0) {
        piece.cut(crossing, pieces[++top]);
        continue;
      }
      if (crossing.face == 4) inside += piece.share;
      --top;
    }
    return inside;
  }

 private:
  struct Plane {
    Point origin;
    Point outward;
    Point error;

    /// It is 0 within rounding, so that cells which only touch share nothing.
    [[nodiscard]] DEVICE double depth_of(const Point& point) const {
      const Point offset = origin - point;
      const double depth = dot(outward, offset);
      return fabs(depth) > dot(error, absolute(offset)) ? depth : 0;
    }
  };

  /// An edge from a corner inside a face's plane to one outside.
  struct Crossing {
    int face;
    int inner;
    int outer;
  };

  /// A tetrahedron, by the depth of each corner under each plane.
  struct Piece {
    double depths[4][4];
    double share;

    /// -1 if there is none.
    [[nodiscard]] DEVICE int corner_inside(int face) const {
      int k = 3;
      while (k >= 0 && !(depths[k][face] > 0)) --k;
      return k;
    }

    /// Its face is 4 if the piece is all inside, and it has no inner corner if that is all outside.
    [[nodiscard]] DEVICE Crossing find_crossing() const {
      Crossing found{4, 0, 0};
      for (int face = 3; face >= 0; --face) {
        const int inner = corner_inside(face);
        if (inner < 0) return {face, -1, 0};
        for (int k = 0; k < 4; ++k) found = depths[k][face] < 0 ? Crossing{face, inner, k} : found;
      }
      return found;
    }

    /// Splits the edge at the plane. This keeps the inner corner, and `other` gets the outer.
    DEVICE void cut(const Crossing& edge, Piece& other) {
      const double span = depths[edge.inner][edge.face] - depths[edge.outer][edge.face];
      const double near = depths[edge.inner][edge.face] / span;
      const double far = -depths[edge.outer][edge.face] / span;
      other = *this;
      for (int face = 0; face < 4; ++face) {
        const double depth = far * depths[edge.inner][face] + near * depths[edge.outer][face];
        depths[edge.outer][face] = other.depths[edge.inner][face] = face == edge.face ? 0 : depth;
      }
      other.share *= far;
      share *= near;
    }
  };

  Plane planes_[4];
};

}  // namespace tetrefine::BACKEND
