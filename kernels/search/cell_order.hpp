#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Puts the cells of a mesh with no gaps in the order of their vertices along a curve, so that
/// neighbours share memory. If it throws, nothing changes.
void sort_cells(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
