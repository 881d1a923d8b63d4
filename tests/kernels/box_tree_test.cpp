#include "kernels/search/box_tree.hpp"

#include <algorithm>

#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

/// For each point, how many items are visited in a search for it in the tree over all of them.
std::vector<Index> count_visits(Device& device, const std::vector<Point>& given) {
  const Buffer<Point> uploaded(device, given);
  const Span<const Point> points = uploaded.view();
  const BoxTree tree = build_point_tree(device, points, sequence(device, points.size()));
  const BoxTreeView view = tree.view;
  const auto visits_for = [=] DEVICE(Index i) {
    Index visits = 0;
    view.search(points[i], 0, [&](Index /*item*/) {
      ++visits;
      return true;
    });
    return visits;
  };
  return tabulate<Index>(device, "test", points.size(), visits_for).to_host();
}

KERNEL_TEST(ATreePrunesWhereSquaredDistancesUnderflow) {
  std::vector<Point> points{{1, 1, 1}};
  for (const Point& p : shapes::random_points(2000)) points.push_back(1e-170 * p);
  const std::vector<Index> visits = count_visits(device(), points);
  EXPECT_GT(std::ranges::min(visits), 0U);
  EXPECT_LT(std::ranges::max(visits), 50U);
}

/// For each box, how many of the points in it a search visits.
std::vector<Index> count_found(Device& device, const std::vector<Point>& given,
                               const std::vector<Box>& sought) {
  const Buffer<Point> uploaded_points(device, given);
  const Buffer<Box> uploaded_boxes(device, sought);
  const Span<const Point> points = uploaded_points.view();
  const Span<const Box> boxes = uploaded_boxes.view();
  const BoxTree tree = build_point_tree(device, points, sequence(device, points.size()));
  const BoxTreeView view = tree.view;
  const auto found_in = [=] DEVICE(Index box) {
    Index found = 0;
    view.search(boxes[box], [&](Index i) {
      if (boxes[box].contains(points[i])) ++found;
      return true;
    });
    return found;
  };
  return tabulate<Index>(device, "test", boxes.size(), found_in).to_host();
}

KERNEL_TEST(ASearchFindsThePointsAtTheCornersOfABox) {
  const std::vector<Point> lattice = shapes::lattice(9);
  std::vector<Box> boxes;
  std::vector<Index> expected;
  for (const Point& low : lattice) {
    boxes.push_back({low, low + Point{1, 1, 1}});
    const auto corners_along = [](double start) { return start < 8 ? 2U : 1U; };
    expected.push_back(corners_along(low.x) * corners_along(low.y) * corners_along(low.z));
  }
  EXPECT_EQ(count_found(device(), lattice, boxes), expected);
}

}  // namespace
}  // namespace tetrefine::BACKEND
