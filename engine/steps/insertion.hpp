#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/claims.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// Random points make 6.77 Delaunay cells each, and others seldom many more.
inline size_t cells_for_delaunay(size_t point_count) { return 7 * point_count; }

/// See `Mesh::insert`.
[[nodiscard]] InsertResult insert_points(DeviceMesh& mesh, Claims& claims, const MatrixView& points,
                                         const InsertOptions& options);

}  // namespace tetrefine::BACKEND
