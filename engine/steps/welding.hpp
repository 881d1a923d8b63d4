#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::BACKEND {

/// The mesh must have a journal. The result lacks its transfer.
[[nodiscard]] StepResult weld(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
