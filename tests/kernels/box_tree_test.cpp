#include "kernels/search/box_tree.hpp"

#include <algorithm>

#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

/// For each point, how many items are visited in a search for it in the tree over all of them.
std::vector<Index> count_visits(Device& device, const std::vector<Point>& given) {
  const Buffer<Point> uploaded(device, given);
  const Span<const Point> points = uploaded.view();
  const BoxTree tree = build_box_tree(device, sequence(device, points.size()),
                                      [=] DEVICE(Index i) -> Box { return box_of(points[i]); });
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

}  // namespace
}  // namespace tetrefine::BACKEND
