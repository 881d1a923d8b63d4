#pragma once

#include "kernels/mesh/peers.hpp"
#include "mpi/ranks/sharing.hpp"

namespace tetrefine::mpi {

/// The engine's way to the other ranks.
class Neighbours final : public detail::Peers {
 public:
  explicit Neighbours(const std::shared_ptr<Ranks>& ranks) : sharing(ranks, {}), ranks_(ranks) {
    count = ranks->size();
  }

  void sum(std::span<double> values) override { ranks_->reduce(values, MPI_SUM); }
  std::vector<std::byte> gather(std::span<const std::byte> bytes) override;
  void combine(std::span<const Index> vertices, std::span<double> rows,
               detail::Combination how) override;

  std::vector<std::uint8_t> owns(std::span<const detail::Edge> edges) override;
  std::vector<detail::Edge> offer(std::span<const detail::Edge> edges) override;
  void vote(std::map<detail::Edge, detail::Vote>& votes) override;
  std::vector<Index> share(const std::map<detail::Edge, Index>& midpoints) override;

  Sharing sharing;
  /// Set by whatever changes the parts, so that a step which then fails is known to have.
  bool has_changed = false;

 private:
  std::shared_ptr<Ranks> ranks_;
};

}  // namespace tetrefine::mpi
