#pragma once

#include <vector>

#include "kernels/mesh/attributes.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::BACKEND {

/// What a step did, in the form in which its rounds produce it.
struct TransferRecord {
  size_t old_vertex_count = 0;
  size_t old_cell_count = 0;
  Buffer<Index> cell_parents;
  /// Each appends vertices, which derive from the old ones and from those of earlier stages.
  std::vector<VertexRows> vertex_stages;
};

[[nodiscard]] Transfer publish(Device& device, TransferRecord record);

}  // namespace tetrefine::BACKEND
