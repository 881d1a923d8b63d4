#pragma once

#include "engine/storage.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/claims.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// Checks a caller's points, and the distance that they are to snap by.
[[nodiscard]] Borrowed<Point> borrow_points(Device& device, ArrayView<Point> points,
                                            std::optional<double> snap_distance = {});

/// Random points make 6.77 Delaunay cells each, and others seldom many more.
inline size_t cells_for_delaunay(size_t point_count) { return 7 * point_count; }

/// See `Mesh::insert`.
[[nodiscard]] InsertResult insert_points(DeviceMesh& mesh, Claims& claims, ArrayView<Point> points,
                                         const InsertOptions& options);

}  // namespace tetrefine::BACKEND
