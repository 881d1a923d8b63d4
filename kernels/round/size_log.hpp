#pragma once

#include "kernels/round/buckets.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::BACKEND {

/// The sizes of each round's winning buckets. They stay on the device, so that no round waits.
class SizeLog {
 public:
  explicit SizeLog(Device& device) : device_(device), tallies_(device, 0) {}

  void record(size_t round, BucketsView buckets, Span<const Index> winners);

  /// Fills in the rounds that lack their sizes.
  void summarise(std::vector<RoundStatistics>& rounds) const;

 private:
  Device& device_;
  /// Three for each round, which start as all ones: the least size, the complement of the greatest,
  /// and the sum of what each size exceeds 1 by, less 1.
  Buffer<Index> tallies_;
};

}  // namespace tetrefine::BACKEND
