#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// A mesh of the points and the ghost, with one cell and its four ghost cells. `vertex_of` gets
/// the cell's corners.
/// @throws InvalidInput if the points span no volume.
[[nodiscard]] DeviceMesh start_triangulation(Device& device, Span<const Point> given,
                                             Span<const Index> curve, double merge_distance,
                                             Span<Index> vertex_of);

}  // namespace tetrefine::BACKEND
