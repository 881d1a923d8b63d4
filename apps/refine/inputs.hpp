#pragma once

#include "bounds.hpp"
#include "console.hpp"
#include "options.hpp"
#include "tetrefine/io.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// What is remembered of the input's coordinates once the engine has taken the mesh.
struct Coordinates {
  Bounds bounds;
  /// See `MeshData::coordinate_epsilon`.
  double epsilon = 0;
};

/// The contents of the files that a job reads.
struct Inputs {
  /// The input is one of these two, and the other is empty.
  MeshData mesh;
  io::PointCloud bare_cloud;
  Coordinates coordinates;
  /// Empty without `--insert`.
  io::PointCloud cloud;
};

[[nodiscard]] Inputs read_inputs(const Options& options, Console& console);

}  // namespace tetrefine::app
