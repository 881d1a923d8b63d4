#pragma once

#include <array>
#include <cstddef>

namespace poisson {

struct QuadraturePoint {
  std::array<double, 4> barycentric;
  /// A fraction of the cell's volume.
  double weight;
};

/// Gauss's rule on a cube that is collapsed into a tetrahedron (Duffy's transformation). It is
/// exact for cubics, and its weights vanish like r² at corner 0, which cancels a singularity there.
inline constexpr auto quadrature = [] {
  struct Node {
    double at, weight;
  };
  constexpr double offset = 0.3872983346207417;  // √15 / 10
  constexpr std::array<Node, 3> gauss{
      {{0.5 - offset, 5.0 / 18}, {0.5, 8.0 / 18}, {0.5 + offset, 5.0 / 18}}};

  std::array<QuadraturePoint, 27> points{};
  std::size_t count = 0;
  for (const auto [r, r_weight] : gauss) {
    for (const auto [s, s_weight] : gauss) {
      for (const auto [t, t_weight] : gauss) {
        points[count++] = {{1 - r, r * (1 - s), r * s * (1 - t), r * s * t},
                           6 * r * r * s * r_weight * s_weight * t_weight};
      }
    }
  }
  return points;
}();

}  // namespace poisson
