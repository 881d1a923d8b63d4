#pragma once

// A cell's eight children: four at its corners, and four round a diagonal of the octahedron that
// is left between them.
//
// Child `c` under 4 is the cell shrunk towards corner `c`. Its face `c` meets the octahedron, and
// each other face is part of the parent's face of that number.
//
// The octahedron is described by roles, an even permutation of the corners under which the
// diagonal runs from the middle of edge 01 to that of 23. Child `4 + k` has those two and the
// middles `k` and `k + 1` of the ring 02, 03, 13, 12. Its faces 2 and 3 meet the next and the last
// such child, and faces 0 and 1 meet a corner child or the middle of a parent's face.

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

class Octasection {
 public:
  /// Diagonal `d`, from 0 to 2, starts at the middle of the edge from corner 0 to corner `d + 1`.
  DEVICE explicit Octasection(int diagonal) : diagonal_(diagonal) {}

  /// The corners of a child, where `middle(a, b)` gives the parent's corner `a` if `a == b`.
  template <class T, class Middle>
  DEVICE Four<T> child(int child, Middle middle) const {
    if (child < 4) return {middle(child, 0), middle(child, 1), middle(child, 2), middle(child, 3)};
    const auto ring = [&](int k) {
      return middle(corner_of(k / 2), corner_of(k == 0 || k == 3 ? 2 : 3));
    };
    return {middle(0, corner_of(1)), middle(corner_of(2), corner_of(3)), ring(child - 4),
            ring((child - 3) % 4)};
  }

  // Faces of children are numbered as `4 * child + face`.

  /// The face that meets the child at a corner.
  [[nodiscard]] DEVICE int facing_corner(int corner) const {
    return 16 + ((0x4C91 >> (4 * role_of(corner))) & 15);
  }

  /// The face that is the middle of one of the parent's.
  [[nodiscard]] DEVICE int middle_of_face(int face) const {
    return 16 + ((0xD508 >> (4 * role_of(face))) & 15);
  }

 private:
  [[nodiscard]] DEVICE int corner_of(int role) const {
    return role == 0 ? 0 : 1 + (role - 1 + diagonal_) % 3;
  }
  [[nodiscard]] DEVICE int role_of(int corner) const {
    return corner == 0 ? 0 : 1 + (corner + 2 - diagonal_) % 3;
  }

  int diagonal_;
};

/// The shortest diagonal with which all eight children are exactly positive, or -1.
template <class Middle>
DEVICE int choose_diagonal(Middle middle) {
  const auto are_positive = [&](int diagonal, int first) {
    bool all = true;
    UNROLL
    for (int k = 0; k < 4; ++k) {
      all = all && orientation(Octasection(diagonal).child<Point>(first + k, middle)) > 0;
    }
    return all;
  };
  if (!are_positive(0, 0)) return -1;
  int best = -1;
  Point from{};
  Point to{};
  UNROLL
  for (int diagonal = 0; diagonal < 3; ++diagonal) {
    const Tetrahedron first = Octasection(diagonal).child<Point>(4, middle);
    if ((best < 0 || is_shorter(first[0], first[1], from, to)) && are_positive(diagonal, 4)) {
      best = diagonal;
      from = first[0];
      to = first[1];
    }
  }
  return best;
}

}  // namespace tetrefine::BACKEND
