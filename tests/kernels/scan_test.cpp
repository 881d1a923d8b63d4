#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

HOST_DEVICE Index outputs_of(Index item) { return scramble(item) % 3; }

void expect_scans_like_a_loop(Device& device, Index count) {
  std::vector<Index> kept;
  std::vector<Index> starts{0};
  for (Index i = 0; i < count; ++i) {
    if (outputs_of(i) > 0) kept.push_back(i);
    starts.push_back(starts.back() + outputs_of(i));
  }
  const Buffer<Index> selected =
      select(device, "test", count, [] DEVICE(Index i) { return outputs_of(i) > 0; });
  const Offsets<Index> offsets =
      lay_out<Index>(device, "test", count, [] DEVICE(Index i) { return outputs_of(i); });
  EXPECT_TRUE(selected.to_host() == kept) << count;
  EXPECT_TRUE(offsets.starts.to_host() == starts) << count;
  EXPECT_EQ(offsets.total, starts.back()) << count;
}

// A GPU changes its method at one of these powers of two.
KERNEL_TEST(ScansAreRightOnEitherSideOfEachPowerOfTwo) {
  for (Index power = 1; power <= Index{1} << 20; power *= 2) {
    for (const Index count : {power - 1, power, power + 1})
      expect_scans_like_a_loop(device(), count);
  }
}

}  // namespace
}  // namespace tetrefine::BACKEND
