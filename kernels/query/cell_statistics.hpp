#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] MeshStatistics measure_mesh(DeviceMesh& mesh);

[[nodiscard]] Buffer<double> measure_qualities(DeviceMesh& mesh);
[[nodiscard]] Buffer<double> measure_volumes(DeviceMesh& mesh);

/// How many cells name each of the `parent_count` parents.
[[nodiscard]] Summary count_children(Device& device, const Buffer<Index>& parents,
                                     size_t parent_count);

}  // namespace tetrefine::BACKEND
