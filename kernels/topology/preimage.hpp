#pragma once

// The weights at which the map of a second-order cell gives a point.

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/predicates.hpp"
#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {

/// How far under 0 a weight may be, for a point in the cell and for one that the map goes on to.
inline constexpr double rounding_reach = 0x1p-26;
inline constexpr double extrapolating_reach = 0.25;

struct Preimage {
  Four<double> weights;
  /// If not, the weights only tell in which direction the point lies.
  bool has_settled = false;

  [[nodiscard]] DEVICE double distance_outside() const {
    if (!has_settled) return infinity;
    return -std::min(std::min(weights[0], weights[1]), std::min(weights[2], weights[3]));
  }
};

/// By Newton's method from the weights `w`. `node_at(k)` is the place of the cell's node `k`.
template <class NodeAt>
DEVICE Preimage pull_back(const NodeAt& node_at, const Point& point, Four<double> w) {
  const Tetrahedron tet{node_at(0) - point, node_at(1) - point, node_at(2) - point,
                        node_at(3) - point};
  const double sense = volume(tet) < 0 ? -1 : 1;
  NO_UNROLL
  for (int turn = 0; turn < 12; ++turn) {
    // The straight cell that agrees with the map at `w`, to first order.
    Tetrahedron tangent = tet;
    NO_UNROLL
    for (int edge = 0; edge < 6; ++edge) {
      const int a = edge_corner(edge, 0);
      const int b = edge_corner(edge, 1);
      const Point bend = 4 * (node_at(4 + edge) - point) - 2 * (tet[a] + tet[b]);
      for (int k = 0; k < 4; ++k)
        tangent.set(k, tangent[k] + ((k == a ? w[b] : k == b ? w[a] : 0) - w[a] * w[b]) * bend);
    }
    const Four<double> parts = Sides(tangent, {}).values;
    const double whole = parts[0] + parts[1] + parts[2] + parts[3];
    // Outside its cell, the map may fold.
    if (!(sense * whole > 0)) break;
    double step = 0;
    for (int k = 0; k < 4; ++k) step = std::max(step, fabs(parts[k] / whole - w[k]));
    // At a node, the weights of the others stay exactly 0.
    if (step < 0x1p-44) return {w, true};
    const double share = std::min(1.0, 0.25 / step);
    for (int k = 0; k < 4; ++k) w.set(k, w[k] + share * (parts[k] / whole - w[k]));
    // The error is about the square of the step.
    if (step < 0x1p-26) return {w, true};
  }
  return {w};
}

struct PlaceInCell {
  Index cell;
  Four<double> weights;
};

/// From where the point is among the straight cells on the corners, to where it is among the bent
/// ones. If it is beyond their reach, the weights stay, and give a point nearby.
DEVICE inline OUT_OF_LINE PlaceInCell among_bent_cells(const MeshView& mesh, Point point,
                                                       PlaceInCell place, double reach) {
  const double size = longest_edge_length(mesh.tetrahedron(place.cell));
  if (largest_coordinate(bulge_of(mesh, place.cell)) <= 0x1p-40 * size) return place;
  constexpr int longest_walk = 16;
  Index cell = place.cell;
  int entry = -1;
  NO_UNROLL
  for (int steps = 0; steps < longest_walk; ++steps) {
    const Preimage found = pull_back([&](int k) { return mesh.points[mesh.node_of(cell, k)]; },
                                     point, {0.25, 0.25, 0.25, 0.25});
    if (found.distance_outside() < reach) {
      reach = found.distance_outside();
      place = {cell, found.weights};
    }
    HalfFace exit = no_index;
    double lowest = -rounding_reach;
    for (int face = 0; face < 4; ++face) {
      const HalfFace across = mesh.cells[cell].neighbours[face];
      if (face == entry || across == no_index || found.weights[face] >= lowest) continue;
      lowest = found.weights[face];
      exit = across;
    }
    if (exit == no_index) break;
    cell = cell_of(exit);
    entry = face_of(exit);
  }
  return place;
}

}  // namespace tetrefine::BACKEND
