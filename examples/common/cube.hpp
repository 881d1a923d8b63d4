#pragma once

#include <vector>

#include <tetrefine/tetrefine.hpp>

namespace examples {

/// The unit cube as 6 cells round its diagonal, each split into 8, `levels` times.
inline tetrefine::Mesh unit_cube(const tetrefine::Context& context, int levels) {
  const std::vector<double> corners{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0,
                                    0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1};
  const std::vector<int> cells{0, 1, 3, 7, 0, 3, 2, 7, 0, 2, 6, 7,
                               0, 6, 4, 7, 0, 4, 5, 7, 0, 5, 1, 7};
  tetrefine::Mesh mesh(context, corners, cells);
  mesh.refine_uniformly(levels);
  return mesh;
}

}  // namespace examples
