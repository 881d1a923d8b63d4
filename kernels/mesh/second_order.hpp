#pragma once

#include <array>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Builds the table from the nodes of the second-order lines, triangles and cells.
/// @throws InvalidMesh if two elements put different nodes on one edge.
[[nodiscard]] EdgeNodes collect_edge_nodes(Device& device,
                                           const std::array<Span<const Index>, 3>& given,
                                           size_t vertex_count);

/// Those of the cells, triangles and lines of a compact mesh, each once and in order.
[[nodiscard]] Buffer<Simplex> list_element_edges(DeviceMesh& mesh);

/// Gives a node to each edge that the splits of `EdgeNodes::split_edges` have made, on the
/// quadratic map of the cell that it came from. If it throws, it can be called again.
void add_missing_edge_nodes(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
