#include "kernels/delaunay/cavities.hpp"

namespace tetrefine::BACKEND {

CavityRoom Cavities::prepare(size_t count, size_t done) {
  // Asking costs a wait for the device, which a round that went well is spared.
  const bool was_slow = !room_.ranges.empty() && 16 * done <= room_.ranges.size();
  // By how much it ran out depends on thread order, so it must not steer the growth.
  if (was_slow && taken_.read(turn_) > room_.pool.size()) spare_words_ += room_.pool.size() / 3;
  constexpr size_t usual_words = CavitiesView::words_for(22, 31);
  buckets_ = {{device_, count}, {device_, count * usual_words + spare_words_}, true};
  turn_ = 1 - turn_;
  room_ = {buckets_.ranges.span(), buckets_.cells.span(), taken_.span().subspan(turn_, 1)};
  return room_;
}

Buckets Cavities::take_buckets() {
  const CavityRoom room = room_;
  const Span<Word> next = taken_.span().subspan(1 - turn_, 1);
  for_each(device_, "check room", room.ranges.size(), [=] DEVICE(Index i) {
    if (i == 0) next[0] = 0;
    if (room.taken[0] > room.pool.size()) room.ranges[i] = {};
  });
  return std::move(buckets_);
}

}  // namespace tetrefine::BACKEND
