#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::bench {

/// A mesh, and points, that could make an operation take more than linear time.
struct BadInput {
  MeshData mesh;
  std::vector<Point> points;
  /// The length of the cells' long edges.
  double edge_length = 1;
};

struct BadShape {
  std::string name;
  /// If not, only the operations that take points are run.
  bool has_own_mesh = false;
  std::function<BadInput(std::size_t size)> make;
};

[[nodiscard]] std::vector<BadShape> all_bad_shapes();

}  // namespace tetrefine::bench
