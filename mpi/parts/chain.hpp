#pragma once

#include <variant>

#include "mpi/parts/piece.hpp"
#include "mpi/ranks/sharing.hpp"

namespace tetrefine::mpi {

/// How some vertices take their real values from a `Background`.
struct Resampling {
  /// From its vertices to the terms.
  Route terms;
  detail::WeightedSums sums;

  /// The `old` values are on its vertices, and the `present` ones on this part's.
  [[nodiscard]] Matrix apply(Ranks& ranks, const Context& context, const MatrixView& old,
                             const MatrixView& present) const;
};

/// One change of the parts: a step of this rank's own, which an empty one may skip; a shipment; the
/// owners' word on new shared vertices; or a return to the values that the chain began with.
using Link = std::variant<std::optional<Transfer>, Shipment, Sharing, Resampling>;

/// Takes values over any but the last kind. All ranks give the same type and width.
[[nodiscard]] Matrix carry(Ranks& ranks, const Context& context, const Link& link, Domain domain,
                           const Matrix& values);

/// All that a step has done. Every rank has the same kinds of link.
struct Chain {
  std::size_t old_vertex_count = 0;
  std::size_t old_cell_count = 0;
  std::vector<Link> links;
  /// Only if cells have changed ranks: the ids of the vertices before and after.
  std::vector<std::int64_t> old_ids;
  std::vector<std::int64_t> new_ids;
};

[[nodiscard]] Transfer transfer_of(std::shared_ptr<Ranks> ranks, const Context& context,
                                   Chain chain);

/// For each wanted id, its position among `ids`, or `no_index`.
[[nodiscard]] std::vector<Index> find_ids(const std::vector<std::int64_t>& ids,
                                          const std::vector<std::int64_t>& wanted);

}  // namespace tetrefine::mpi
