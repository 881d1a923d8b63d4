#pragma once

// What all ranks find out together, with no change to the mesh.

#include "mpi/parts/distribution.hpp"
#include "tetrefine/mpi.hpp"

namespace tetrefine::mpi {

[[nodiscard]] MeshStatistics whole_statistics(const Distribution& mesh);
[[nodiscard]] std::map<std::int32_t, double> whole_volumes(const Distribution& mesh);
/// Its stranded vertices are this rank's.
[[nodiscard]] SurfaceFit whole_surface_fit(const Distribution& mesh);

/// See `Mesh::sum_at_vertices` and `Mesh::mean_at_vertices`.
[[nodiscard]] Matrix whole_sums(const Distribution& mesh, const MatrixView& values);
[[nodiscard]] Matrix whole_means(const Distribution& mesh, const MatrixView& values,
                                 const MatrixView& weights);

[[nodiscard]] Numbering number_by_owner(const Distribution& mesh);
[[nodiscard]] Ghosts find_ghosts(const Distribution& mesh);
[[nodiscard]] MeshData gather_on(const Distribution& mesh, int root);

}  // namespace tetrefine::mpi
