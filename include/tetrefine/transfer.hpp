#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine {

namespace detail {
class TransferBackend;
struct Access;
}  // namespace detail

/// A sparse matrix by rows: row `i` holds the entries from `offsets[i]` up to `offsets[i + 1]`.
struct SparseRows {
  std::vector<std::size_t> offsets{0};
  /// Ascending within a row.
  std::vector<Index> columns;
  std::vector<double> weights;
  std::size_t column_count = 0;
};

/// How the mesh after a step derives from the mesh before it. It holds whatever becomes of the
/// mesh.
class Transfer {
 public:
  Transfer() = default;

  /// Carries values from the old vertices to the new, as the mesh's own fields go: reals are
  /// interpolated, and integers come from the heaviest source. The type and the columns stay.
  [[nodiscard]] Matrix vertex_values(const MatrixView& old_values) const;
  /// The same for cells. Integers come from the parent, and reals keep their bounds and their
  /// integral over each region.
  /// @throws InvalidInput for reals, if the step needed `record_cell_weights` and did not have it.
  [[nodiscard]] Matrix cell_values(const MatrixView& old_values) const;

  /// For each old vertex its new number, or `no_index` if it is gone. One that was welded to
  /// another has that one's.
  [[nodiscard]] Array<Index> vertex_map() const;
  /// For each cell, the old cell that it came from.
  [[nodiscard]] Array<Index> cell_parents() const;
  /// How many cells each old cell became.
  [[nodiscard]] Summary children_per_parent() const;
  /// On the host: one row for each vertex, with its weights on the old vertices.
  [[nodiscard]] SparseRows vertex_weights() const;

 private:
  friend detail::Maker;
  friend detail::Access;
  explicit Transfer(std::shared_ptr<const detail::TransferBackend> backend)
      : backend_(std::move(backend)) {}

  std::shared_ptr<const detail::TransferBackend> backend_;
};

}  // namespace tetrefine
