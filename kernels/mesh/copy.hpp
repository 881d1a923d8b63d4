#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// It has no journal.
[[nodiscard]] DeviceMesh copy_of(DeviceMesh& mesh);
/// The mesh takes all that a settled copy holds, and keeps its own journal. It cannot fail.
void replace_contents(DeviceMesh& mesh, DeviceMesh&& copy);

}  // namespace tetrefine::BACKEND
