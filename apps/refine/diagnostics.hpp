#pragma once

#include "console.hpp"
#include "tetrefine/mesh.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// Adds the arrays of `--diagnostics` to `data`, a copy of a mesh whose history was recorded.
/// Fields of the same names, such as an earlier run's, are replaced with a warning.
void add_diagnostics(const Mesh& mesh, MeshData& data, Console& console);

}  // namespace tetrefine::app
