#pragma once

// What the numbers of the cells' nodes tell, whatever the coordinates.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// For each cell, the first that it is joined to across faces, within its tag if any are given.
[[nodiscard]] Buffer<Index> find_pieces(Device& device, Span<const Cell> cells,
                                        Span<const Index> tags = {});

/// The sets of cells that are joined through faces.
[[nodiscard]] size_t count_pieces(Device& device, const MeshView& mesh);

/// For each vertex, the first that cells join it to.
[[nodiscard]] Buffer<Index> join_vertices(const DeviceMesh& mesh);

/// Those that are no node of a cell, whatever its shape.
[[nodiscard]] Buffer<Index> find_unused_vertices(DeviceMesh& whole);

}  // namespace tetrefine::BACKEND
