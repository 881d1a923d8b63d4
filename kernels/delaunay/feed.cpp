#include "kernels/delaunay/feed.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE Index reversed_bits(Index value) {
  value = ((value >> 1) & 0x55555555U) | ((value & 0x55555555U) << 1);
  value = ((value >> 2) & 0x33333333U) | ((value & 0x33333333U) << 2);
  value = ((value >> 4) & 0x0F0F0F0FU) | ((value & 0x0F0F0F0FU) << 4);
  value = ((value >> 8) & 0x00FF00FFU) | ((value & 0x00FF00FFU) << 8);
  return (value >> 16) | (value << 16);
}

/// When a place under `2^bits` enters. Reversing its bits halves the spacing again and again. The
/// places of about one round then follow the curve, so that neighbouring threads share memory.
DEVICE Index spread_turn(Index place, int bits) {
  const Index turn = reversed_bits(place) >> (32 - bits);
  const int sweep_bits = std::clamp(bit_width(turn) - 6, 0, 17);
  return (turn >> sweep_bits << sweep_bits) | (place >> (bits - sweep_bits));
}

HOST_DEVICE int bits_for(size_t count) { return std::max(1, bit_width(count)); }

/// When each place enters.
struct Turns {
  size_t count;
  Span<const Index> outliers;

  /// Outliers are among the first. Later, each would have a long walk and a cavity of much of the
  /// crowd beside it.
  DEVICE Index operator[](Index place) const {
    const size_t rank =
        partition_point(outliers.size(), [&](size_t i) { return outliers[i] < place; });
    return rank < outliers.size() && outliers[rank] == place
               ? spread_turn(static_cast<Index>(rank), bits_for(outliers.size()))
               : spread_turn(place, bits_for(count));
  }
};

Buffer<Index> order_of_entry(Device& device, const Turns& turns) {
  Buffer<Index> keys =
      tabulate<Index>(device, "feed order", turns.count, [=] DEVICE(Index i) { return turns[i]; });
  Buffer<Index> order = sequence(device, turns.count);
  sort_by_key(device, keys, order, bits_for(turns.count));
  return order;
}

/// The hint of the nearest point that entered before `first_newcomer`. Of the two neighbours of a
/// point that precede it, the younger is taken, since hints drift as cells are rewritten.
DEVICE Index inherited_hint(Span<const Index> hints, Index place, Index first_newcomer,
                            const Turns& turns) {
  const Index now = turns[first_newcomer];
  while (place != 0) {
    const Index step = place & ~(place - 1);
    const Index younger = (place - step) | (2 * step);
    place = younger < hints.size() ? younger : place - step;
    // An outlier can share its turn with another place, which may be yet to enter.
    if (turns[place] < now) return hints[place];
  }
  return no_index;
}

/// A small mesh cannot fill a GPU anyway, and there more candidates save rounds. Where cavities are
/// so large that few can win, few try.
size_t wanted_candidates(size_t vertex_count, size_t spacing, size_t done) {
  const size_t dense = std::min<size_t>(vertex_count / 4, 8192);
  return std::clamp<size_t>(std::max(vertex_count / spacing, dense), 1,
                            std::min<size_t>(131072, 16 * (done + 1)));
}

}  // namespace

Feed::Feed(Device& device, const Curve& curve, size_t spacing)
    : device_(device),
      spacing_(spacing),
      outliers_(curve.outliers.view()),
      order_(order_of_entry(device, {curve.points.size(), outliers_})),
      hints_(device, order_.size()),
      finished_(zeros<Byte>(device, order_.size())) {}

void Feed::retire() {
  const Span<const Index> candidates = candidates_.view();
  const Span<const Byte> finished = finished_.view();
  staying_ = select(device_, "retire", candidates.size(),
                    [=] DEVICE(Index i) { return finished[candidates[i]] == 0; });
}

Span<const Index> Feed::admit(size_t vertex_count) {
  if (!staying_) retire();
  const Buffer<Index> kept = *std::exchange(staying_, std::nullopt);
  const Span<const Index> staying = kept.view();
  tried_ = candidates_.size();
  done_ = tried_ - staying.size();
  const size_t wanted = std::max(wanted_candidates(vertex_count, spacing_, done_), staying.size());
  const size_t newcomers = std::min(wanted - staying.size(), order_.size() - entered_);
  const Span<const Index> entering = order_.view().subspan(entered_, newcomers);
  const Span<const Index> old = candidates_.view();
  const Span<Index> hints = hints_.span();
  const Turns turns{order_.size(), outliers_};
  candidates_ = tabulate<Index>(device_, "admit", staying.size() + newcomers, [=] DEVICE(Index i) {
    if (i < staying.size()) return old[staying[i]];
    const Index place = entering[i - staying.size()];
    hints[place] = inherited_hint(hints, place, entering[0], turns);
    return place;
  });
  entered_ += newcomers;
  return candidates_.view();
}

}  // namespace tetrefine::BACKEND
