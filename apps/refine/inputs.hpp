#pragma once

#include "console.hpp"
#include "options.hpp"
#include "tetrefine/io.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// The contents of the files that a job reads.
struct Inputs {
  MeshData mesh;
  /// Empty without `--insert`.
  io::PointCloud cloud;
};

[[nodiscard]] Inputs read_inputs(const Options& options, Console& console);

}  // namespace tetrefine::app
