#include "kernels/round/size_log.hpp"

namespace tetrefine::BACKEND {

void SizeLog::record(size_t round, BucketsView buckets, Span<const Index> winners) {
  if (const size_t known = tallies_.size(); 3 * round >= known) {
    tallies_.resize(6 * round + 3 * size_t{512});
    device_.fill_bytes(tallies_.data() + known, 0xFF, (tallies_.size() - known) * sizeof(Index));
  }
  const Span<Index> tally = tallies_.span().subspan(3 * round, 3);
  // Integers add up alike in any order.
  constexpr size_t share = is_cuda ? 2 : 128;
  for_each(device_, "log sizes", (winners.size() + share - 1) / share, [=] DEVICE(Index part) {
    Index least = no_index;
    Index most = 0;
    Index excess = 0;
    for (size_t i = share * part; i < std::min(winners.size(), share * (part + 1)); ++i) {
      const Index size = buckets.ranges[winners[i]].size;
      least = std::min(least, size);
      most = std::max(most, size);
      excess += size - 1;
    }
    atomic_min(tally[0], least);
    atomic_min(tally[1], ~most);
    if (excess > 0) atomic_add(tally[2], excess);
  });
}

void SizeLog::summarise(std::vector<RoundStatistics>& rounds) const {
  std::vector<Index> tallies(std::min(tallies_.size(), 3 * rounds.size()));
  device_.download(tallies.data(), tallies_.data(), tallies.size() * sizeof(Index));
  for (size_t i = 0; i < rounds.size(); ++i) {
    if (rounds[i].bucket_size.count > 0 || rounds[i].winners == 0) continue;
    const size_t count = rounds[i].winners;
    const Index excess = tallies[3 * i + 2] + 1;
    rounds[i].bucket_size = {count, static_cast<double>(count + excess),
                             static_cast<double>(tallies[3 * i]),
                             static_cast<double>(~tallies[3 * i + 1])};
  }
}

}  // namespace tetrefine::BACKEND
