#pragma once

#include <optional>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Splits every cell into 8 at once: all the buckets are single cells, so none needs nominating.
/// Returns how the new vertices derive from the old, or nothing, with the mesh unchanged, if the
/// rounded midpoints would invert a child.
[[nodiscard]] std::optional<VertexRows> split_all_cells(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
