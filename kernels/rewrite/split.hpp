#pragma once

// A split puts a vertex into a cell, a face or an edge: its support. In each cell on the support,
// each corner of the support in turn gives way to the vertex, and that makes one child.

#include "kernels/constraints/constraints_view.hpp"
#include "kernels/geometry/ordering.hpp"
#include "kernels/round/buckets.hpp"

namespace tetrefine::BACKEND {

struct Split {
  /// Ascending.
  Simplex support;
  /// Any cell on the support.
  Index cell;
  /// The cells on the support, or 0 for a candidate that withdrew.
  Index bucket_size;
};

/// What a split would make. The order is from worst to best.
enum class Children { forbidden, inverted, thin, sound };

struct SplitTrial {
  Split split;
  Children children;

  [[nodiscard]] DEVICE bool is_valid() const { return children > Children::inverted; }
};

/// For a cell near that height, where rounding decides, and the order of its corners must not.
DEVICE OUT_OF_LINE inline bool is_thin(Tetrahedron tet, double thinnest) {
  const Tetrahedron ordered = in_coordinate_order(tet);
  return is_no_higher(ordered, fabs(orientation(ordered)), thinnest);
}

/// Asks the constraints, and tests every child exactly. Those no higher than `thinnest` are thin.
template <class Attempt>
DEVICE SplitTrial try_split(Attempt& attempt, const MeshView& mesh, Index start,
                            const Simplex& support, const Point& point, double thinnest) {
  if (!may_split(mesh, support)) return {{support, start, 0}, Children::forbidden};
  SplitTrial trial{{support, start, 0}, Children::sound};
  visit_cells_on(mesh, start, support, [&](Index /*index*/, const Cell& cell) {
    const Tetrahedron tet = mesh.tetrahedron(cell.vertices);
    for (Corners rest = corners_of(cell.vertices, support); rest != 0; rest &= rest - 1) {
      const Tetrahedron child = tet.with(lowest_bit(rest), point);
      const double volume = orientation(attempt, child);
      if (volume <= 0) {
        trial.children = Children::inverted;
        return false;
      }
      if (thinnest > 0 && is_no_higher(child, volume, 4 * thinnest) && !attempt.put_off() &&
          is_thin(child, thinnest)) {
        trial.children = Children::thin;
      }
    }
    ++trial.split.bucket_size;
    return true;
  });
  return trial;
}

[[nodiscard]] Buffer<Simplex> supports_of(Device& device, Span<const Split> splits,
                                          Span<const Index> chosen);

/// Lists the cells on the support of each split.
[[nodiscard]] Buckets build_buckets(Device& device, const MeshView& mesh, Span<const Split> splits);

}  // namespace tetrefine::BACKEND
