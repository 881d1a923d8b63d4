#pragma once

#include <string>
#include <vector>

#include "tetrefine/mesh.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// Adds the arrays of `--diagnostics` to `data`, a copy of a mesh whose history was recorded.
/// Fields of the same names, such as an earlier run's, are replaced. Returns their names.
[[nodiscard]] std::vector<std::string> add_diagnostics(const Mesh& mesh, MeshData& data);

}  // namespace tetrefine::app
