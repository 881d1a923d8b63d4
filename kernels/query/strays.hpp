#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// For each stored triangle or line, whether it is a face or an edge of a cell, and the first that
/// is stored for that. `corner_count` is 3 or 2.
[[nodiscard]] Buffer<Byte> find_in_cells(DeviceMesh& mesh, const StoredSimplices& stored,
                                         int corner_count);

}  // namespace tetrefine::BACKEND
