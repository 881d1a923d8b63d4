#pragma once

#include <functional>

#include "kernels/device/buffer.hpp"
#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// One sort on the way to the order along a curve.
struct CurvePass {
  /// Ascending, with three bits for each level of octants, and above those the crowd's number.
  Span<const Word> keys;
  /// The place in the whole order of each key, or none if the pass is over all places.
  Span<const Index> places;

  [[nodiscard]] DEVICE Index place_of(Index i) const { return places.empty() ? i : places[i]; }
};

/// The positions of some points, in their order along a Hilbert curve. A crowd that the curve is
/// too coarse to tell apart gets a curve of its own in a further pass, and so on.
[[nodiscard]] Buffer<Index> order_along_curve(
    Device& device, Span<const Point> points,
    const std::function<void(const CurvePass&)>& on_pass = [](const CurvePass& /*pass*/) {});

}  // namespace tetrefine::BACKEND
