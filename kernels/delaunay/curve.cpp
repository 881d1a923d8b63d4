#include "kernels/delaunay/curve.hpp"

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

Buffer<Index> find_outliers(Device& device, Span<const Word> keys) {
  return select(device, "outliers", keys.size(), [=] DEVICE(size_t place) {
    return leaves_sparse_octant(keys, place, place - 1) ||
           leaves_sparse_octant(keys, place, place + 1);
  });
}

}  // namespace

Curve order_along_curve(Device& device, Span<const Point> points) {
  Buffer<Index> order = sequence(device, points.size());
  const Buffer<Word> keys = sort_along_curve(
      device, "curve keys", order, [=] DEVICE(Index i) -> Box { return box_of(points[i]); });
  return {std::move(order), find_outliers(device, keys.view())};
}

}  // namespace tetrefine::BACKEND
