#pragma once

// To the public class, and so to C, Python and jobs, a distributed mesh is one more back end.

#include "mpi/parts/distribution.hpp"
#include "tetrefine/mpi.hpp"

namespace tetrefine::mpi {

/// The `vertex_numbers` are the ids. Call it `together`.
[[nodiscard]] tetrefine::Mesh distribute(const std::shared_ptr<Ranks>& ranks,
                                         const Context& context, MeshData part);

/// @throws InvalidInput if it is not distributed, or cannot be used any more.
[[nodiscard]] Distribution& distribution_of(const tetrefine::Mesh& mesh);

// See the functions of these names in `mpi::Mesh`, which bindings do not hold.

[[nodiscard]] std::vector<std::int32_t> vertex_owners(const tetrefine::Mesh& mesh);
[[nodiscard]] std::size_t whole_vertex_count(const tetrefine::Mesh& mesh);
[[nodiscard]] Numbering numbering(const tetrefine::Mesh& mesh);
[[nodiscard]] Ghosts ghosts(const tetrefine::Mesh& mesh);
[[nodiscard]] MeshData gather(const tetrefine::Mesh& mesh, int root);
StepResult migrate(tetrefine::Mesh& mesh, const MatrixView& destinations);
StepResult rebalance(tetrefine::Mesh& mesh, const MatrixView& weights);
StepResult rebalance_for(tetrefine::Mesh& mesh, const SizeTarget& target);

}  // namespace tetrefine::mpi
