#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tetrefine/mesh_data.hpp"

/// Matches elements by their corners, in whatever order those are listed.
namespace tetrefine::io {

/// For each element of the block, the first one with the same corners: mostly itself.
[[nodiscard]] std::vector<Index> find_first_listings(const MeshData& mesh, int block);

/// For each triangle, line or point, the first cell of which it is a face, an edge or a corner;
/// or `no_index`.
[[nodiscard]] std::vector<Index> find_bounded_cells(const MeshData& mesh, int dimension);

/// Takes the nodes of some whole cells.
using CellSink = std::function<void(std::span<const Index>)>;

/// The same for a mesh that lacks its vertices and its cells, which `send_cells` gives in order.
[[nodiscard]] std::vector<Index> find_bounded_cells(
    const MeshData& mesh, int dimension, std::size_t vertex_count,
    const std::function<void(const CellSink&)>& send_cells);

}  // namespace tetrefine::io
