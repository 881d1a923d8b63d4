#pragma once

// The nodes of elements, row after row: the corners, and in a second-order mesh then the edges'.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] size_t nodes_per_element(const DeviceMesh& mesh, int dimension);

[[nodiscard]] Buffer<Index> list_cell_nodes(const DeviceMesh& mesh, size_t first, size_t count);
[[nodiscard]] Buffer<Index> list_stored_nodes(const DeviceMesh& mesh, const StoredSimplices& stored,
                                              int dimension);

}  // namespace tetrefine::BACKEND
