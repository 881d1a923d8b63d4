#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::BACKEND {

/// See `Mesh::renumber`, and for `host_part` `WholeMesh`. If it throws, nothing changes.
[[nodiscard]] StepResult renumber(DeviceMesh& mesh, MeshData& host_part);

}  // namespace tetrefine::BACKEND
