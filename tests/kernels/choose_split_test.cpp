#include "kernels/operations/insert/choose_split.hpp"

#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

Corners place_of(Device& device, const Tetrahedron& tet, const Point& point, double near) {
  return tabulate<Corners>(device, "test", 1,
                           [=] DEVICE(Index /*i*/) { return exact_place(tet, point, near); })
      .read(0);
}

KERNEL_TEST(APointBesideAFlatCellSplitsNoFarPartOfIt) {
  const Tetrahedron flat{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 1e-17}}};
  const Point on_edge{0.5, 0.5, 0};
  EXPECT_EQ(place_of(device(), flat, on_edge, 0), 0b0101U);
  // Its weights name that edge too, but it is a quarter of the cell away.
  const Point below{0.5, 0.25, -1e-16};
  EXPECT_EQ(place_of(device(), flat, below, 1), 0b0101U);
  EXPECT_EQ(place_of(device(), flat, below, 1e-9), 0U);
}

}  // namespace
}  // namespace tetrefine::BACKEND
