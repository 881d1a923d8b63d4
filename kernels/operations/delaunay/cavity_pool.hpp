#pragma once

#include "kernels/rewrite/cone.hpp"

namespace tetrefine::BACKEND {

/// Whether a round finished few of its candidates. It usually finishes a quarter.
inline bool is_slow_round(size_t candidates, size_t finished) { return 8 * finished < candidates; }

/// Where teams write their cavities. Each takes the words that it needs.
struct CavityPoolView {
  Span<BucketRange> ranges;
  Span<Index> words;
  /// One counter. It passes the number of words if they ran out.
  Span<Word> taken;
};

/// The memory for the cavities of one round after another.
class CavityPool {
 public:
  explicit CavityPool(Device& device) : device_(device), taken_(zeros<Word>(device, 2)) {}

  /// Lends room for `count` new cavities.
  [[nodiscard]] CavityPoolView lend(size_t count, bool was_slow);
  /// Hands the grown buckets to the round. If the pool ran out, all the candidates
  /// withdraw, since it is chance which of them went short, and the next round has more.
  [[nodiscard]] Buckets take_buckets();

 private:
  Device& device_;
  size_t spare_words_ = size_t{1} << 18;
  Buckets buckets_;
  /// Rounds take turns with two counters, and each clears the next one's, which spares a launch.
  Buffer<Word> taken_;
  size_t turn_ = 0;
  CavityPoolView lent_;
};

}  // namespace tetrefine::BACKEND
