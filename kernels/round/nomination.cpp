#include "kernels/round/nomination.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Sizes in 8 bits, in order: exact below 64, and above that in steps of a quarter octave.
DEVICE Word size_class(Index size) {
  if (size < 64) return size;
  const int octave = bit_width(size) - 3;
  return 44 + 4 * static_cast<Word>(octave) + (size >> octave);
}

/// Larger buckets, then more merit, then a scrambled number: plain numbers would let each bucket
/// lose to the next in long chains. No two buckets have the same priority.
DEVICE Word priority_of(const BucketsView& buckets, Index bucket, Index round) {
  const BucketRange range = buckets.ranges[bucket];
  const Word rank = (size_class(range.size) << merit_bits) | range.merit;
  return (rank << 32) | scramble(bucket + scramble(round));
}

/// A better claim displaces a worse one, so the order of the threads cannot pick the winner.
Buffer<Index> nominate_by_priority(Device& device, BucketsView buckets, ClaimsView claims,
                                   Index round) {
  for_each(device, "claim", buckets.size(), [=] DEVICE(Index bucket) {
    const Word claim = claims.stamped(priority_of(buckets, bucket, round));
    for (const Index cell : buckets[bucket]) {
      for (Word seen = atomic_load(claims.words[cell]); seen < claim;) {
        const Word held = atomic_cas(claims.words[cell], seen, claim);
        seen = held == seen ? claim : held;
      }
    }
  });
  return select(device, "verify", buckets.size(), [=] DEVICE(Index bucket) {
    const Word claim = claims.stamped(priority_of(buckets, bucket, round));
    for (const Index cell : buckets[bucket]) {
      if (claims.words[cell] != claim) return false;
    }
    return !buckets[bucket].empty();
  });
}

/// Shell sort: in place, and quick for the largest bucket too.
DEVICE void sort_ascending(Span<Index> cells) {
  for (size_t gap = cells.size(); gap > 1;) {
    gap = gap < 5 ? 1 : gap * 5 / 11;
    for (size_t i = gap; i < cells.size(); ++i) {
      const Index cell = cells[i];
      size_t slot = i;
      for (; slot >= gap && cells[slot - gap] > cell; slot -= gap) cells[slot] = cells[slot - gap];
      cells[slot] = cell;
    }
  }
}

/// Claims all the cells or none. A bucket is stopped only by one that has come further up the
/// same order, so the one that comes furthest wins.
DEVICE bool claim_in_order(ClaimsView claims, Span<const Index> cells, Word claim) {
  for (size_t taken = 0; taken < cells.size(); ++taken) {
    Word& word = claims.words[cells[taken]];
    const Word seen = atomic_load(word);
    if (claims.is_current(seen) || atomic_cas(word, seen, claim) != seen) {
      while (taken > 0) atomic_store(claims.words[cells[--taken]], 0);
      return false;
    }
  }
  return !cells.empty();
}

Buffer<Index> nominate_by_race(Device& device, BucketsView buckets, ClaimsView claims,
                               Index round) {
  Buffer<Byte> flags(device, buckets.size());
  const Span<Byte> has_won = flags.span();
  for_each(device, "race", buckets.size(), [=] DEVICE(Index entrant) {
    const auto bucket = static_cast<Index>((size_t{entrant} + scramble(round)) % buckets.size());
    sort_ascending(buckets[bucket]);
    has_won[bucket] = claim_in_order(claims, buckets[bucket], claims.stamped(bucket)) ? 1 : 0;
  });
  return flagged_positions(device, has_won);
}

}  // namespace

Buffer<Index> nominate(Device& device, BucketsView buckets, ClaimsView claims,
                       Nomination nomination, Index round) {
  return nomination == Nomination::priority ? nominate_by_priority(device, buckets, claims, round)
                                            : nominate_by_race(device, buckets, claims, round);
}

}  // namespace tetrefine::BACKEND
