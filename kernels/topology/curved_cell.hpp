#pragma once

#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// A node that is nearer to the middle of its edge than this share of it has only been rounded.
inline constexpr double least_bend = 1e-4;

/// How far the node of the edge between two vertices is from its middle. 0 in a first-order mesh.
DEVICE inline Point bend_of(const MeshView& mesh, Index a, Index b) {
  if (mesh.edge_nodes.empty()) return {};
  const Point node = mesh.midpoint(edge_between(a, b));
  return 0.5 * ((node - mesh.points[a]) + (node - mesh.points[b]));
}

/// The share of a second-order cell's node `k` at the point that has these weights on its corners.
DEVICE inline double quadratic_weight(const Four<double>& w, int k) {
  return k < 4 ? w[k] * (2 * w[k] - 1) : 4 * w[edge_corner(k - 4, 0)] * w[edge_corner(k - 4, 1)];
}

/// Along each axis, no point of a cell is farther from the straight cell on its corners.
DEVICE inline Point bulge_of(const MeshView& mesh, Index cell) {
  if (mesh.edge_nodes.empty()) return {};
  const Simplex corners = mesh.cells[cell].vertices;
  Point most{};
  for (int edge = 0; edge < 6; ++edge) {
    const Point bend =
        absolute(bend_of(mesh, corners[edge_corner(edge, 0)], corners[edge_corner(edge, 1)]));
    most = {std::max(most.x, bend.x), std::max(most.y, bend.y), std::max(most.z, bend.z)};
  }
  // The weights of the six nodes sum to this at most.
  return 1.5 * most;
}

}  // namespace tetrefine::BACKEND
