#pragma once

#include <vector>

#include "tetrefine/mesh_data.hpp"

/// Matches elements by their corners, in whatever order those are listed.
namespace tetrefine::io {

/// For each element of the dimension, the first one with the same corners: mostly itself.
[[nodiscard]] std::vector<Index> find_first_listings(const MeshData& mesh, int dimension);

/// For each triangle, line or point, the first cell of which it is a face, an edge or a corner;
/// or `no_index`.
[[nodiscard]] std::vector<Index> find_bounded_cells(const MeshData& mesh, int dimension);

}  // namespace tetrefine::io
