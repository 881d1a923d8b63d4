#include "kernels/delaunay/cavities.hpp"

namespace tetrefine::BACKEND {

CavityRoom Cavities::prepare(size_t count, size_t done) {
  // Asking costs a wait for the device, which a round that went well is spared.
  const bool was_slow = !spares_taken_.empty() && 16 * done <= room_.ranges.size();
  // By how much they ran out depends on thread order, so it must not steer the growth.
  if (was_slow && spares_taken_.read(0) > spare_count_) spare_count_ *= 4;
  spare_count_ = std::max(spare_count_, count / 8);
  const size_t entries = (count + spare_count_) * CavityRoom::block_entries;
  faces_ = {};
  faces_ = {device_, entries};
  buckets_ = {{device_, count}, {device_, entries}, true};
  if (spare_tables_.size() != spare_count_ * CavityRoom::block_table_words) {
    spare_tables_ = {};
    spare_tables_ = {device_, spare_count_ * CavityRoom::block_table_words};
  }
  spares_taken_ = zeros<Word>(device_, 1);
  room_ = {buckets_.ranges.span(), buckets_.cells.span(), faces_.span(), spare_tables_.span(),
           spares_taken_.span()};
  return room_;
}

Buckets Cavities::take_buckets() {
  const CavityRoom room = room_;
  for_each(device_, "check room", room.ranges.size(), [=] DEVICE(Index i) {
    if (room.spares_taken[0] > room.spare_count()) room.ranges[i] = {};
  });
  return std::move(buckets_);
}

}  // namespace tetrefine::BACKEND
