#include "kernels/operations/delaunay/cavity_pool.hpp"

namespace tetrefine::BACKEND {

CavityPoolView CavityPool::lend(size_t count, bool was_slow) {
  // Asking costs a wait for the device, which a round that went well is spared. By how much the
  // pool ran out depends on thread order, so that must not steer its growth.
  if (was_slow && taken_.read(turn_) > lent_.words.size()) spare_words_ += lent_.words.size() / 3;
  constexpr size_t usual_words = CavitiesView::words_for(22, 31);
  buckets_ = {{device_, count}, {device_, count * usual_words + spare_words_}, true};
  turn_ = 1 - turn_;
  lent_ = {buckets_.ranges.span(), buckets_.cells.span(), taken_.span().subspan(turn_, 1)};
  return lent_;
}

Buckets CavityPool::take_buckets() {
  const CavityPoolView pool = lent_;
  const Span<Word> next = taken_.span().subspan(1 - turn_, 1);
  for_each(device_, "check room", pool.ranges.size(), [=] DEVICE(Index i) {
    if (i == 0) next[0] = 0;
    if (pool.taken[0] > pool.words.size()) pool.ranges[i] = {};
  });
  return std::move(buckets_);
}

}  // namespace tetrefine::BACKEND
