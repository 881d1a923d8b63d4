#pragma once

// Which of a cell's points goes in first.

#include "kernels/geometry/measures.hpp"

namespace tetrefine::BACKEND {

/// The sum of the squared barycentric weights, as an integer above 0 that orders alike. It is least
/// at the centre of the cell, and among points on a face or an edge, at the centre of that.
DEVICE inline std::uint16_t eccentricity(const Tetrahedron& tet, const Point& point) {
  const Four<double> weights = Sides(tet, point).values;
  const double scale = 1 / (weights[0] + weights[1] + weights[2] + weights[3]);
  double sum = 0;
  UNROLL
  for (int corner = 0; corner < 4; ++corner)
    sum += (weights[corner] * scale) * (weights[corner] * scale);
  return static_cast<std::uint16_t>(1 + (sum < 1 ? sum : 1) * 0xFFF0);
}

/// `PointState::rank`. A point that has one can neither merge nor snap, so no round need look at
/// it.
DEVICE inline std::uint16_t rank_if_well_inside(const Tetrahedron& tet, const Point& point,
                                                double snap_distance) {
  return faces_within(tet, point, snap_distance) == 0 ? eccentricity(tet, point) : 0;
}

}  // namespace tetrefine::BACKEND
