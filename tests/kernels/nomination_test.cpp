#include "kernels/round/nomination.hpp"

#include <set>

#include "tests/support/kernel_test.hpp"

namespace tetrefine::BACKEND {
namespace {

using Indices = std::vector<Index>;
using BareBuckets = std::vector<Indices>;

constexpr size_t cell_count = 400;

struct Outcome {
  Indices winners;
  /// The cells that still hold a claim of this round.
  std::set<Index> claimed;
};

Outcome nominated(Device& device, Claims& claims, const BareBuckets& bare, Nomination nomination,
                  Index round, const Indices& merits = {}, const Indices& keys = {}) {
  std::vector<BucketRange> ranges;
  Indices cells;
  for (const Indices& bucket : bare) {
    ranges.push_back({cells.size(), merits.empty() ? 0 : merits[ranges.size()],
                      static_cast<Index>(bucket.size()), 0});
    cells.insert(cells.end(), bucket.begin(), bucket.end());
  }
  Buckets buckets{{device, ranges}, {device, cells}, false, {device, keys}};
  const ClaimsView view = claims.renew(device, cell_count);
  Outcome outcome{nominate(device, buckets.view(), view, nomination, round).to_host(), {}};
  std::vector<Word> words(cell_count);
  device.download(words.data(), view.words.data(), words.size() * sizeof(Word));
  for (Index cell = 0; cell < cell_count; ++cell) {
    if (words[cell] >= view.stamp) outcome.claimed.insert(cell);
  }
  return outcome;
}

BareBuckets random_buckets(shapes::Random& random) {
  BareBuckets bare(1 + random.below(2000));
  const size_t range = 8 + random.below(cell_count - 8);
  for (Indices& bucket : bare) {
    for (const size_t size = 1 + random.below(8); bucket.size() < size;) {
      const Index cell = random.below(range);
      if (std::count(bucket.begin(), bucket.end(), cell) == 0) bucket.push_back(cell);
    }
  }
  return bare;
}

BareBuckets four_buckets() {
  return {{0, 1, 2}, {3, 1, 6, 63}, {17, 19}, {99, 100, 101, 102, 103}};
}

KERNEL_TEST(PriorityFavoursTheLargerBucket) {
  Claims claims;
  for (Index round = 0; round < 20; ++round) {
    EXPECT_EQ(nominated(device(), claims, four_buckets(), Nomination::priority, round).winners,
              (Indices{1, 2, 3}));
  }
}

KERNEL_TEST(PriorityOrdersLargeBucketsTooAndThenMerit) {
  Claims claims;
  BareBuckets bare(3);
  for (Index cell = 0; cell < 300; ++cell) bare[1].push_back(cell);
  bare[0].assign(bare[1].begin(), bare[1].begin() + 63);
  bare[2].assign(bare[1].begin(), bare[1].begin() + 200);
  for (Index round = 0; round < 20; ++round) {
    EXPECT_EQ(nominated(device(), claims, bare, Nomination::priority, round, {9, 0, 9}).winners,
              Indices{1});
    EXPECT_EQ(nominated(device(), claims, {{1, 2}, {2, 3}, {3, 1}}, Nomination::priority, round,
                        {5, 4, 6})
                  .winners,
              Indices{2});
  }
}

KERNEL_TEST(KeysDecideBetweenEqualsWhereverTheyAreListed) {
  Claims claims;
  std::set<Index> winning_keys;
  for (Index round = 0; round < 20; ++round) {
    const auto winning_key = [&](const Indices& keys) {
      const BareBuckets rivals{{1, 2}, {2, 3}, {3, 1}};
      return keys.at(
          nominated(device(), claims, rivals, Nomination::priority, round, {}, keys).winners.at(0));
    };
    EXPECT_EQ(winning_key({70, 8, 900}), winning_key({8, 900, 70}));
    winning_keys.insert(winning_key({70, 8, 900}));
  }
  EXPECT_EQ(winning_keys.size(), 3U);
}

KERNEL_TEST(RacePicksOneOfTwoRivals) {
  Claims claims;
  for (Index round = 0; round < 20; ++round) {
    const Indices winners =
        nominated(device(), claims, four_buckets(), Nomination::race, round).winners;
    EXPECT_TRUE(winners == (Indices{0, 2, 3}) || winners == (Indices{1, 2, 3}));
  }
}

KERNEL_TEST(WinnersExistShareNoCellAndRaceLosersLeaveNoClaim) {
  Claims claims;
  shapes::Random random(1);
  for (Index round = 0; round < 200; ++round) {
    const BareBuckets bare = random_buckets(random);
    const Nomination nomination = round % 2 == 0 ? Nomination::race : Nomination::priority;
    const Outcome outcome = nominated(device(), claims, bare, nomination, round);
    ASSERT_FALSE(outcome.winners.empty());
    std::set<Index> taken;
    for (const Index winner : outcome.winners) {
      for (const Index cell : bare[winner]) ASSERT_TRUE(taken.insert(cell).second);
    }
    if (nomination == Nomination::race) {
      ASSERT_EQ(outcome.claimed, taken);
    }
  }
}

KERNEL_TEST(OldClaimsDoNotCountWhenTheStampWrapsAround) {
  Claims claims;
  for (int skipped = 0; skipped < 4090; ++skipped) (void)claims.renew(device(), cell_count);
  for (Index round = 0; round < 12; ++round) {
    // Each bucket is smaller than the last, so it would lose to a stale claim.
    BareBuckets bare(1);
    for (Index cell = round; cell < 12; ++cell) bare[0].push_back(cell);
    const Outcome outcome = nominated(device(), claims, bare, Nomination::priority, round);
    EXPECT_EQ(outcome.winners, Indices{0});
    EXPECT_EQ(outcome.claimed.size(), bare[0].size());
  }
}

}  // namespace
}  // namespace tetrefine::BACKEND
