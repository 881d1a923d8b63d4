#pragma once

#include "kernels/geometry/vector.hpp"
#include "kernels/parallel/buffer.hpp"

namespace tetrefine::BACKEND {

/// Some points along a Hilbert curve.
struct Curve {
  /// For each place on the curve, the point's position among those given.
  Buffer<Index> points;
  /// The places, ascending, of a point or two from each nearly empty octant beside a crowded one.
  Buffer<Index> outliers;
};

[[nodiscard]] Curve lay_curve(Device& device, Span<const Point> points);

}  // namespace tetrefine::BACKEND
