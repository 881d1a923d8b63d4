#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/transfer.hpp"

namespace tetrefine::BACKEND {

/// Settles the mesh, and makes a transfer of its journal, which ends there.
[[nodiscard]] Transfer take_transfer(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
