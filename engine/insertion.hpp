#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/claims.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// See `Mesh::insert`.
[[nodiscard]] InsertResult insert_points(DeviceMesh& mesh, Claims& claims, ArrayView<Point> points,
                                         const InsertOptions& options);

}  // namespace tetrefine::BACKEND
