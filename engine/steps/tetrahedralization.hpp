#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// See `Mesh::delaunay`.
[[nodiscard]] DeviceMesh tetrahedralize(Device& device, const MatrixView& points,
                                        const CloudOptions& options, InsertResult& result);

}  // namespace tetrefine::BACKEND
