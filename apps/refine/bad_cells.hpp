#pragma once

#include "options.hpp"
#include "tetrefine/errors.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// Writes the file of `--bad-cells`, if there is one, for the mesh that was refused.
/// @throws InvalidInput always: the refusal, and where or how to see the cells.
[[noreturn]] void refuse_mesh(const Options& options, const MeshData& mesh,
                              const InvalidMesh& refusal);

}  // namespace tetrefine::app
