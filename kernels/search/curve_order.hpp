#pragma once

#include "kernels/geometry/hilbert.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/reduce.hpp"

namespace tetrefine::BACKEND {

/// Sorts the items along a Hilbert curve through the centres of `box_of_item(item)`. Returns their
/// keys.
template <class BoxOf>
Buffer<Word> sort_along_curve(Device& device, const char* name, Buffer<Index>& items,
                              BoxOf box_of_item) {
  const Span<const Index> given = items.view();
  const auto box_at = [=] DEVICE(Index i) -> Box { return box_of_item(given[i]); };
  const HilbertCurve curve(reduce<Box>(device, "curve bounds", given.size(), box_at),
                           HilbertCurve::max_levels);
  Buffer<Word> keys = tabulate<Word>(device, name, given.size(),
                                     [=] DEVICE(Index i) { return curve.key(box_at(i).centre()); });
  sort_by_key(device, keys, items, curve.key_bits());
  return keys;
}

}  // namespace tetrefine::BACKEND
