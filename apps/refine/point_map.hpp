#pragma once

#include "options.hpp"
#include "outcome.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/output_file.hpp"

namespace tetrefine::app {

/// Writes the file of `--point-map`, for the caller to commit. `mesh` holds the points' vertices.
[[nodiscard]] io::OutputFile stage_point_map(const Options& options, const MeshData& mesh,
                                             const Insertion& insertion);

}  // namespace tetrefine::app
