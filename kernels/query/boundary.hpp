#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// The faces that have no neighbour. The mesh may have gaps.
[[nodiscard]] Buffer<HalfFace> list_boundary(Device& device, const MeshView& mesh);

}  // namespace tetrefine::BACKEND
