#pragma once

// A mesh that is spread over the ranks of a communicator; see docs/mpi.md.

#include <array>
#include <cstdint>
#include <vector>

#include <mpi.h>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::mpi {

/// Gives each rank its share of its host's GPUs, cores and memory, unless they are named.
[[nodiscard]] ContextOptions share_of_host(MPI_Comm communicator, ContextOptions options = {});

/// The vertices that this rank has in common with another. Both list them in the same order.
struct SharedVertices {
  int rank = 0;
  std::vector<Index> vertices;
};

/// Numbers from 0 for all vertices. Those that a rank owns are consecutive, in its own order.
struct Numbering {
  /// One for each of this rank's vertices.
  std::vector<std::int64_t> numbers;
  std::int64_t first_owned = 0;
  std::int64_t owned = 0;
};

/// The cells of other ranks that touch this one's, and their vertices that this one lacks.
struct Ghosts {
  std::vector<Point> vertices;
  std::vector<std::int64_t> vertex_ids;
  /// Vertices count on from this rank's own.
  std::vector<std::array<Index, 4>> cells;
  std::vector<std::int32_t> cell_regions;
  /// Where each cell lives, and its position there.
  std::vector<std::int32_t> cell_ranks;
  std::vector<Index> cell_positions;
  /// From values on each rank's own vertices or cells to those on its ghosts.
  Transfer transfer;
};

/// A `tetrefine::Mesh` whose arrays, fields and counts are those of this rank's cells.
///
/// All ranks call its steps, marks, statistics and transfers together, with the same options, and
/// likewise the calls below that say so. What one of them throws, all throw. If a step throws after
/// it has changed the mesh, that can only be destroyed.
class Mesh : public tetrefine::Mesh {
 public:
  /// Together. A rank may give no cells, or cells in several pieces. Vertices of one id, which is
  /// not negative, are copies of one vertex.
  /// @throws InvalidInput for what cannot be spread, such as cracks, periods and other cells.
  Mesh(MPI_Comm communicator, const Context& context, MeshData part, const MatrixView& vertex_ids);
  Mesh(MPI_Comm communicator, const Context& context, const MeshArrays& part,
       const MatrixView& vertex_ids);

  /// A vertex keeps its id, and new ones get higher ids than any has had.
  [[nodiscard]] const std::vector<std::int64_t>& vertex_ids() const;
  /// For each vertex, the lowest rank that has it.
  [[nodiscard]] std::vector<std::int32_t> vertex_owners() const;
  /// Ascending by rank.
  [[nodiscard]] std::vector<SharedVertices> shared_vertices() const;
  [[nodiscard]] std::size_t whole_cell_count() const;

  // --- Together ---

  [[nodiscard]] std::size_t whole_vertex_count() const;
  [[nodiscard]] Numbering numbering() const;
  [[nodiscard]] Ghosts ghosts() const;

  /// Sends each cell to a rank, with its fields and its stored elements.
  StepResult migrate(const MatrixView& destinations);
  /// The same, so that all ranks get the same sum of weights. By default each cell weighs 1.
  StepResult rebalance(const MatrixView& weights = {});
  /// The same by the children that `refine_to_size` will give each cell.
  StepResult rebalance_for(const SizeTarget& target);

  /// The whole on `root`, with its vertices in the order of their ids, which are its
  /// `vertex_numbers`. The other ranks get no vertices.
  [[nodiscard]] MeshData gather(int root = 0) const;
};

}  // namespace tetrefine::mpi
