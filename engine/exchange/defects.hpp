#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/topology/adjacency.hpp"

namespace tetrefine::BACKEND {

/// Throws the defect as `InvalidMesh`, with the numbers that `data` gives the cells.
[[noreturn]] void refuse(const Defect& defect, const MeshData& data);

/// Orients and links the cells of a new mesh, or refuses it by the numbers of `names`.
void check_and_link(DeviceMesh& mesh, const MeshData& names);

/// Tests all that again, and the links.
void validate(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
