#pragma once

#include <vector>

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine::BACKEND {

/// `tag_to_region` gives the region of each tag that the cells may carry.
[[nodiscard]] MeshStatistics measure_mesh(DeviceMesh& mesh,
                                          const std::vector<std::int32_t>& tag_to_region);

[[nodiscard]] Buffer<double> measure_qualities(DeviceMesh& mesh);

/// How many cells name each of the `parent_count` parents.
[[nodiscard]] Summary count_children(Device& device, const Buffer<Index>& parents,
                                     size_t parent_count);

}  // namespace tetrefine::BACKEND
