#include "kernels/operations/delaunay/insertion_queue.hpp"

#include "kernels/search/curve_order.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A nearly empty octant has under one in this many of its cube's points.
constexpr size_t rarity = 512;

/// How many of the ascending keys differ from `key` in their last `bits` alone.
DEVICE size_t count_alike(Span<const Word> keys, Word key, int bits) {
  return partition_point(keys.size(), [&](size_t i) { return keys[i] >> bits <= key >> bits; }) -
         partition_point(keys.size(), [&](size_t i) { return keys[i] >> bits < key >> bits; });
}

/// Whether the step from `place` to the one `beside` it leaves a nearly empty octant for another of
/// the same cube. A place before the first wraps round, and so is past the last.
DEVICE bool leaves_sparse_octant(Span<const Word> keys, size_t place, size_t beside) {
  const Word key = keys[place];
  if (beside >= keys.size() || keys[beside] == key) return false;
  const int octant_bits = (bit_width(keys[beside] ^ key) - 1) / 3 * 3;
  const int cube_bits = octant_bits + 3;
  const auto is_in_cube = [&](size_t other) {
    return other < keys.size() && (keys[other] ^ key) >> cube_bits == 0;
  };
  // Most cubes are too small, which spares the searches.
  return (is_in_cube(place - rarity / 2) || is_in_cube(place + rarity / 2)) &&
         rarity * count_alike(keys, key, octant_bits) < count_alike(keys, key, cube_bits);
}

void flag_outliers(Device& device, const CurvePass& pass, Span<Byte> flags) {
  for_each(device, "outliers", pass.keys.size(), [=] DEVICE(Index i) {
    if (leaves_sparse_octant(pass.keys, i, size_t{i} - 1) ||
        leaves_sparse_octant(pass.keys, i, size_t{i} + 1)) {
      flags[pass.place_of(i)] = 1;
    }
  });
}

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
      tabulate<Index>(device, "queue order", turns.count, [=] DEVICE(Index i) { return turns[i]; });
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
/// so large that few are `done` in a round, few try.
size_t count_newcomers(size_t vertex_count, size_t spacing, size_t staying, size_t done) {
  const size_t dense = std::min<size_t>(vertex_count / 4, 8192);
  const size_t wanted = std::clamp<size_t>(std::max(vertex_count / spacing, dense), 1,
                                           std::min<size_t>(131072, 16 * (done + 1)));
  // Along a line nearly all win, and would outrun the strays beside it, of which few can at once.
  return std::min(wanted - std::min(wanted, staying), vertex_count / 12 + 64);
}

}  // namespace

Curve lay_curve(Device& device, Span<const Point> points) {
  Buffer<Byte> is_outlier = zeros<Byte>(device, points.size());
  Buffer<Index> order = order_along_curve(device, points, [&](const CurvePass& pass) {
    flag_outliers(device, pass, is_outlier.span());
  });
  return {std::move(order), flagged_positions(device, is_outlier.view())};
}

InsertionQueue::InsertionQueue(Device& device, const Curve& curve, size_t spacing)
    : device_(device),
      spacing_(spacing),
      outliers_(curve.outliers.view()),
      order_(order_of_entry(device, {curve.points.size(), outliers_})),
      hints_(device, order_.size()),
      finished_(zeros<Byte>(device, order_.size())) {}

void InsertionQueue::retire() {
  const Span<const Index> candidates = candidates_.view();
  const Span<const Byte> finished = finished_.view();
  staying_ = select(device_, "retire", candidates.size(),
                    [=] DEVICE(Index i) { return finished[candidates[i]] == 0; });
}

bool InsertionQueue::admit(size_t first_vertices) {
  if (!staying_) retire();
  const Buffer<Index> kept = *std::exchange(staying_, std::nullopt);
  const Span<const Index> staying = kept.view();
  const size_t done = candidates_.size() - staying.size();
  was_slow_ = is_slow_round(candidates_.size(), done);
  const size_t newcomers =
      std::min(count_newcomers(first_vertices + entered_, spacing_, staying.size(), done),
               order_.size() - entered_);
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
  return !candidates_.empty();
}

}  // namespace tetrefine::BACKEND
