#pragma once

#include <vector>

#include "console.hpp"
#include "options.hpp"
#include "outcome.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/output_file.hpp"

namespace tetrefine::app {

/// Finds what would stop the files from being written, before any time is spent on them.
/// @throws UsageError if a file would overwrite another of the job's, except that a mesh may
///         replace the input mesh; Error if a format is unknown or a file cannot be written.
void check_outputs(const Options& options);

/// Writes the meshes and then the point map, for the caller to commit.
[[nodiscard]] std::vector<io::OutputFile> stage_outputs(const Options& options,
                                                        const MeshData& mesh,
                                                        const Outcome& outcome, Console& console);

}  // namespace tetrefine::app
