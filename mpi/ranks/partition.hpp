#pragma once

#include "mpi/ranks/ranks.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::mpi {

/// For each cell, one of the first `parts` ranks. With no weights, each weighs 1.
[[nodiscard]] std::vector<std::int32_t> partition(Ranks& ranks, const MeshData& own,
                                                  const std::vector<double>& weights, int parts);

}  // namespace tetrefine::mpi
