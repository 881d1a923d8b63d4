#include "kernels/delaunay/curve.hpp"

#include "kernels/parallel/algorithms.hpp"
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

}  // namespace

Curve lay_curve(Device& device, Span<const Point> points) {
  Buffer<Byte> is_outlier = zeros<Byte>(device, points.size());
  Buffer<Index> order = order_along_curve(device, points, [&](const CurvePass& pass) {
    flag_outliers(device, pass, is_outlier.span());
  });
  return {std::move(order), flagged_positions(device, is_outlier.view())};
}

}  // namespace tetrefine::BACKEND
