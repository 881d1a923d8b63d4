#include "kernels/delaunay/cavities.hpp"

#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {

size_t Cavities::affordable(size_t wanted) const {
  const size_t cells = std::max<size_t>(wanted * least_capacity, size_t{1} << 20);
  return std::min(wanted, std::max<size_t>(1, cells / capacity_));
}

void Cavities::review(size_t done) {
  const bool is_slow = 16 * done <= count_;
  // Asking costs a wait for the device, which a round that went well is spared.
  if (count_ == 0 || (!is_slow && capacity_ == least_capacity)) return;
  const Index largest = ~largest_.read(0);
  if (largest == no_index) {
    if (is_slow) capacity_ = std::min<size_t>(4 * size_t{capacity_}, size_t{1} << 30);
  } else if (largest < capacity_ / 8) {
    capacity_ = std::max(Index{least_capacity}, capacity_ / 4);
  }
}

CavityRoom Cavities::prepare(size_t count) {
  count_ = count;
  faces_ = {};
  tables_ = {};
  const size_t entries = count * CavityRoom{capacity_}.stride();
  buckets_ = {{device_, count}, {device_, entries}, true};
  faces_ = {device_, entries};
  if (4 * size_t{capacity_} > team_scratch_size) tables_ = {device_, 4 * count * capacity_};
  largest_ = all_ones<Index>(device_, 1);
  return {capacity_,     buckets_.ranges.span(), buckets_.cells.span(),
          faces_.span(), tables_.span(),         largest_.span()};
}

}  // namespace tetrefine::BACKEND
