#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {

/// The cells at each vertex, ascending.
[[nodiscard]] Partition cells_by_vertex(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
