#include "kernels/parallel/partition.hpp"

#include <numeric>

#include "kernels/geometry/hilbert.hpp"
#include "kernels/parallel/reduce.hpp"
#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

using Indices = std::vector<Index>;

std::vector<Tally> tally_by_key(Device& device, const Indices& keys, size_t key_count,
                                const std::vector<double>& given) {
  const Partition partition = partition_by_key(device, {device, keys}, key_count);
  const Buffer<double> uploaded(device, given);
  const Span<const double> values = uploaded.view();
  const Span<const Index> items = partition.items.view();
  return reduce_buckets<Tally>(device, "test", partition.offsets.view(),
                               [=] DEVICE(Index i) { return Tally::of(values[items[i]]); })
      .to_host();
}

/// The steps of an 8 x 8 x 8 grid, in the order in which the curve visits them.
Indices hilbert_order(Device& device) {
  const HilbertCurve curve({{0, 0, 0}, {8, 8, 8}}, 3);
  Buffer<Word> keys = tabulate<Word>(device, "test", 512, [=] DEVICE(Index i) {
    return curve.key({0.5 + (i & 7), 0.5 + ((i >> 3) & 7), 0.5 + (i >> 6)});
  });
  Buffer<Index> order = sequence(device, keys.size());
  sort_by_key(device, keys, order, curve.key_bits());
  return order.to_host();
}

KERNEL_TEST(OffsetsAreRightForEmptyBucketsAtTheStartMiddleAndEnd) {
  const Partition partition = partition_by_key(device(), {device(), Indices{5, 2, 5, 2, 2, 6}}, 9);
  EXPECT_EQ(partition.items.to_host(), (Indices{1, 3, 4, 0, 2, 5}));
  EXPECT_EQ(partition.offsets.to_host(), (Indices{0, 0, 0, 3, 3, 3, 5, 6, 6, 6}));
  EXPECT_EQ(partition_by_key(device(), {device(), 0}, 2).offsets.to_host(), (Indices{0, 0, 0}));
}

KERNEL_TEST(RunsSkipAbsentKeysAndDropTheLast) {
  Buffer<Index> keys(device(), Indices{5, 9, 2, 5, 9, 2, 2});
  const Runs runs =
      group_into_runs(device(), keys, {device(), Indices{10, 11, 12, 13, 14, 15, 16}}, 9);
  EXPECT_EQ(runs.items.to_host(), (Indices{12, 15, 16, 10, 13}));
  EXPECT_EQ(runs.item_to_run.to_host(), (Indices{0, 0, 0, 1, 1}));
  EXPECT_EQ(runs.offsets.to_host(), (Indices{0, 3, 5}));
  keys = {device(), Indices{3}};
  EXPECT_EQ(group_into_runs(device(), keys, {device(), Indices{0}}, 3).size(), 0U);
}

KERNEL_TEST(SortIsStableAcrossBlocks) {
  shapes::Random random(1);
  Indices keys(200'000);
  for (Index& key : keys) key = random.below(5000);
  Indices expected(keys.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(),
                   [&](Index a, Index b) { return keys[a] < keys[b]; });
  EXPECT_EQ(partition_by_key(device(), {device(), keys}, 5000).items.to_host(), expected);
}

KERNEL_TEST(ReductionsByKeyMatchASerialLoop) {
  shapes::Random random(2);
  Indices keys(100'000);
  std::vector<double> values(keys.size());
  std::vector<Tally> expected(40);
  for (size_t i = 0; i < keys.size(); ++i) {
    // Buckets from one item to half of them, with every odd key empty.
    keys[i] = 2 * bit_width(random.below(1 << 17));
    values[i] = static_cast<double>(random.below(2001)) - 1000;
    Tally& tally = expected[keys[i]];
    tally = {tally.count + 1, tally.sum + values[i], std::min(tally.min, values[i]),
             std::max(tally.max, values[i])};
  }
  const std::vector<Tally> found = tally_by_key(device(), keys, expected.size(), values);
  ASSERT_EQ(found.size(), expected.size());
  for (size_t key = 0; key < found.size(); ++key) {
    EXPECT_EQ(found[key].summary(), expected[key].summary()) << "key " << key;
  }
  EXPECT_EQ(found[1].summary().mean(), 0);
  EXPECT_EQ(found[34].summary().mean(), expected[34].sum / static_cast<double>(expected[34].count));
}

KERNEL_TEST(HilbertCurveMovesOneStepAtATime) {
  const Indices order = hilbert_order(device());
  for (size_t i = 1; i < order.size(); ++i) {
    int moved = 0;
    for (const int shift : {0, 3, 6}) {
      moved += std::abs(static_cast<int>((order[i] >> shift) & 7) -
                        static_cast<int>((order[i - 1] >> shift) & 7));
    }
    ASSERT_EQ(moved, 1) << "at " << i;
  }
}

}  // namespace
}  // namespace tetrefine::BACKEND
