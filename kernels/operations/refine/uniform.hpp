#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Splits every cell into 8 at once: all the buckets are single cells, so none needs nominating.
/// Returns false, with the mesh unchanged, if the rounded midpoints would invert a child.
[[nodiscard]] bool split_all_cells(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
