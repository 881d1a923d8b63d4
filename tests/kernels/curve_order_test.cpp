#include "kernels/search/curve_order.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

KERNEL_TEST(CurveOrdersCrowdsOfAllScalesAndEndsOnCopies) {
  constexpr Index crowd = 1000;
  const std::vector<double> scales{1e60, 1, 1e-100, 1e-310};
  std::vector<Point> points;
  for (const double scale : scales) {
    for (const Point& p : shapes::random_points(crowd))
      points.push_back({scale * (1 + p.x), scale * (1 + p.y), scale * (1 + p.z)});
  }
  points.insert(points.end(), 100, Point{});

  std::vector<Index> order =
      order_along_curve(device(), Buffer<Point>(device(), points).view()).to_host();

  // A step between random points of a unit cube is 1 long on average, by this measure.
  std::vector<double> lengths(scales.size());
  for (size_t i = 1; i < order.size(); ++i) {
    const Index which = order[i] / crowd;
    if (which != order[i - 1] / crowd || which == scales.size()) continue;
    const Point& from = points[order[i - 1]];
    const Point& to = points[order[i]];
    lengths[which] +=
        (std::abs(to.x - from.x) + std::abs(to.y - from.y) + std::abs(to.z - from.z)) /
        scales[which];
  }
  for (const double length : lengths) {
    EXPECT_GT(length, 0.05 * crowd);
    EXPECT_LT(length, 0.25 * crowd);
  }
  std::vector<Index> all(points.size());
  std::iota(all.begin(), all.end(), 0);
  std::sort(order.begin(), order.end());
  EXPECT_EQ(order, all);
}

}  // namespace
}  // namespace tetrefine::BACKEND
