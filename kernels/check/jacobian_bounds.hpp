#pragma once

// The Jacobian of a second-order cell is a cubic, which its Bezier coefficients bound, ever more
// tightly on smaller parts of the cell (Johnen, Remacle and Geuzaine, Geometrical validity of
// curvilinear finite elements).

#include "kernels/geometry/box.hpp"
#include "kernels/geometry/measures.hpp"
#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {

/// The derivatives of a cell's map at one point, along the edges from corner 0.
struct Derivatives {
  Point along[3];
};

/// The derivatives at the corners of a part of a cell. They are linear in between.
struct CellPart {
  Derivatives at[4];

  /// The Bezier coefficient for three corners, some of which may be the same.
  [[nodiscard]] DEVICE double coefficient(int i, int j, int k) const {
    const auto term = [&](int a, int b, int c) {
      return dot(at[a].along[0],
                 cross(at[b].along[1], at[c].along[2]) + cross(at[c].along[1], at[b].along[2]));
    };
    return (term(i, j, k) + term(j, k, i) + term(k, i, j)) / 6;
  }

  /// Becomes one of its halves, by Maubach's rule, which halves every edge in three levels.
  DEVICE void halve(int level, bool takes_second) {
    const int end = 3 - level % 3;
    Derivatives middle{};
    for (int k = 0; k < 3; ++k) middle.along[k] = 0.5 * (at[0].along[k] + at[end].along[k]);
    for (int i = 0; takes_second && i < end; ++i) at[i] = at[i + 1];
    at[end] = middle;
  }
};

struct JacobianBounds {
  /// The least value at a corner.
  double attained = infinity;
  double low = infinity;
  double high = -infinity;

  DEVICE explicit JacobianBounds(const CellPart& part) {
    for (int i = 0; i < 4; ++i) {
      for (int j = i; j < 4; ++j) {
        for (int k = j; k < 4; ++k) {
          const double value = part.coefficient(i, j, k);
          if (i == k) attained = std::min(attained, value);
          low = std::min(low, value);
          high = std::max(high, value);
        }
      }
    }
  }
};

/// In units of `size`, so that no product underflows.
DEVICE inline CellPart whole_cell(const MeshView& mesh, const Simplex& corners, double size) {
  CellPart whole{};
  for (int i = 0; i < 4; ++i) {
    const auto towards = [&](int k) {
      const Point chord = mesh.points[corners[k]] - mesh.points[corners[i]];
      return k == i ? chord : chord + 4 * bend_of(mesh, corners[i], corners[k]);
    };
    const Point first = towards(0);
    for (int k = 0; k < 3; ++k) whole.at[i].along[k] = (1 / size) * (towards(k + 1) - first);
  }
  return whole;
}

/// Whether the Jacobian is negative anywhere, by more than rounding.
DEVICE OUT_OF_LINE inline bool is_tangled(const MeshView& mesh, Index cell,
                                          double coordinate_epsilon) {
  const Box box = box_of(mesh.tetrahedron(cell));
  const double size = largest_coordinate(box.extent());
  const CellPart whole = whole_cell(mesh, mesh.cells[cell].vertices, size);
  const JacobianBounds first(whole);
  if (first.low > 0) return false;

  // The first term is for quarter points that were rounded in a text file, the second for slivers.
  const double noise = 1e-4 * std::max(first.high, -first.low) +
                       16 * coordinate_epsilon * (1 + largest_coordinate(box.centre()) / size);
  // Depth first, with a bit for each half taken. The bounds close to within the noise in under 30
  // levels, so each part is either cleared or has a negative corner by then.
  Word path = 0;
  int depth = 0;
  do {
    CellPart part = whole;
    for (int level = 0; level < depth; ++level) part.halve(level, ((path >> level) & 1) != 0);
    const JacobianBounds bounds(part);
    if (bounds.attained < -noise) return true;
    if (bounds.low < -2 * noise && depth < 63) {
      ++depth;
      continue;
    }
    while (depth > 0 && (path >> (depth - 1)) != 0) path ^= Word{1} << --depth;
    if (depth > 0) path |= Word{1} << (depth - 1);
  } while (depth > 0);
  return false;
}

/// The integral of the Jacobian, which is the mean of its 20 coefficients.
DEVICE inline double curved_volume(const MeshView& mesh, Index cell) {
  if (mesh.edge_nodes.empty()) return volume(mesh.tetrahedron(cell));
  const CellPart whole = whole_cell(mesh, mesh.cells[cell].vertices, 1);
  double sum = 0;
  for (int i = 0; i < 4; ++i) {
    for (int j = i; j < 4; ++j) {
      for (int k = j; k < 4; ++k) sum += whole.coefficient(i, j, k);
    }
  }
  return sum / 20 / 6;
}

}  // namespace tetrefine::BACKEND
