#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {

/// Each edge once, as its `edge_key`. The mesh must have no gaps.
[[nodiscard]] Buffer<Word> list_edges(DeviceMesh& mesh);

/// For each vertex, those that it has an edge to.
[[nodiscard]] Partition neighbours_by_vertex(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
