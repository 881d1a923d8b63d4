#pragma once

#include <array>
#include <cstddef>

#include "measures.hpp"

namespace tetrefine::app_test {

/// The Jacobian determinant of a ten-node cell's map, at the given barycentric coordinates.
inline double jacobian(const MeshData& mesh, std::size_t cell, const std::array<double, 4>& at) {
  constexpr std::array<std::array<std::size_t, 4>, 4> node_between{
      {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}}};
  // The derivative by each barycentric coordinate, about corner 0 for the sake of rounding.
  std::array<Point, 4> slopes{};
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < 4; ++j) {
      const Point node =
          between(corner_of(mesh, 3, cell, 0), corner_of(mesh, 3, cell, node_between[i][j]));
      const double weight = 4 * at[j] - (i == j ? 1 : 0);
      Point& slope = slopes[i];
      slope = {slope.x + weight * node.x, slope.y + weight * node.y, slope.z + weight * node.z};
    }
  }
  const auto along = [&](std::size_t corner) { return between(slopes[0], slopes[corner]); };
  return dot(cross(along(1), along(2)), along(3));
}

/// The volume of a second-order mesh. The determinant is cubic, so the five-point rule is exact.
inline double curved_volume(const MeshData& mesh) {
  long double sum = 0;
  for (std::size_t cell = 0; cell < mesh.element_count(3); ++cell) {
    sum -= 0.8 * jacobian(mesh, cell, {0.25, 0.25, 0.25, 0.25});
    for (std::size_t corner = 0; corner < 4; ++corner) {
      std::array<double, 4> at{1.0 / 6, 1.0 / 6, 1.0 / 6, 1.0 / 6};
      at[corner] = 0.5;
      sum += 0.45 * jacobian(mesh, cell, at);
    }
  }
  return static_cast<double>(sum / 6);
}

}  // namespace tetrefine::app_test
