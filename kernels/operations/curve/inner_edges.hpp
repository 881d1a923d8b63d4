#pragma once

// Where a surface bends into a second-order mesh, an inner edge that grazes it must bend too.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Takes the places that the vertices are to go to, and moves the nodes off the lining so that the
/// Jacobians at the corners of cells stay well above 0.
void bend_inner_edges(DeviceMesh& mesh, Buffer<Point>& positions);

}  // namespace tetrefine::BACKEND
