#include "kernels/search/curve_order.hpp"

#include "kernels/geometry/hilbert.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/parallel/reduce.hpp"

namespace tetrefine::BACKEND {
namespace {

constexpr int key_bits = 3 * HilbertCurve::max_levels;

/// The places in the runs of equal keys that are too long to leave in any order. Of a run under
/// twice the reach, only the ends are taken.
Runs find_crowds(Device& device, const CurvePass& pass) {
  constexpr size_t reach = 32;
  const Span<const Word> keys = pass.keys;
  const Buffer<Index> crowded = select(device, "crowds", keys.size(), [=] DEVICE(Index i) {
    return (i >= reach && keys[i - reach] == keys[i]) ||
           (i + reach < keys.size() && keys[i + reach] == keys[i]);
  });
  if (crowded.empty()) return {};
  const Span<const Index> members = crowded.view();
  Buffer<Index> places(device, members.size());
  const Span<Index> place_of = places.span();
  const Buffer<Index> starts =
      tabulate<Index>(device, "crowds", members.size(), [=] DEVICE(Index i) {
        place_of[i] = pass.place_of(members[i]);
        return partition_point(keys.size(), [&](size_t k) { return keys[k] < keys[members[i]]; });
      });
  return find_runs(device, starts.view(), std::move(places), keys.size());
}

/// Sorts each crowd's part of the order, and returns the keys. There are none if each crowd is
/// copies of one point, and otherwise some crowd is split, so the passes end.
Buffer<Word> sort_crowds(Device& device, Span<const Point> points, const Runs& crowds,
                         Span<Index> order) {
  if (crowds.items.empty()) return {};
  const Span<const Index> places = crowds.items.view();
  const Span<const Index> crowd_of = crowds.item_to_run.view();
  const Buffer<Box> bounds =
      reduce_buckets<Box>(device, "crowds", crowds.offsets.view(),
                          [=] DEVICE(Index i) { return box_of(points[order[places[i]]]); });
  const Span<const Box> boxes = bounds.view();
  const auto has_extent = [=] DEVICE(Index crowd) {
    return !(boxes[crowd].low == boxes[crowd].high);
  };
  if (find_first(device, "crowds", boxes.size(), has_extent) == no_index) return {};

  const int levels = (key_bits - bit_width(boxes.size())) / 3;
  Buffer<Word> keys = tabulate<Word>(device, "curve keys", places.size(), [=] DEVICE(Index i) {
    const size_t crowd = crowd_of[i];
    const HilbertCurve curve(boxes[crowd], levels);
    return (crowd << curve.key_bits()) | curve.key(points[order[places[i]]]);
  });
  Buffer<Index> members = gather<Index>(device, order, places);
  sort_by_key(device, keys, members, key_bits);
  const Span<const Index> sorted = members.view();
  for_each(device, "crowds", places.size(), [=] DEVICE(Index i) { order[places[i]] = sorted[i]; });
  return keys;
}

}  // namespace

Buffer<Index> order_along_curve(Device& device, Span<const Point> points,
                                const std::function<void(const CurvePass&)>& on_pass) {
  const Box bounds = reduce<Box>(device, "bounds", points.size(),
                                 [=] DEVICE(Index i) { return box_of(points[i]); });
  const HilbertCurve curve(bounds, HilbertCurve::max_levels);
  Buffer<Word> keys = tabulate<Word>(device, "curve keys", points.size(),
                                     [=] DEVICE(Index i) { return curve.key(points[i]); });
  Buffer<Index> order = sequence(device, points.size());
  sort_by_key(device, keys, order, key_bits);
  for (Runs crowds; !keys.empty(); keys = sort_crowds(device, points, crowds, order.span())) {
    const CurvePass pass{keys.view(), crowds.items.view()};
    on_pass(pass);
    crowds = find_crowds(device, pass);
  }
  return order;
}

}  // namespace tetrefine::BACKEND
