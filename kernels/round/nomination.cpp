#include "kernels/round/nomination.hpp"

#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Sizes in 8 bits, in order: exact below 64, and above that in steps of a quarter octave.
DEVICE Word size_class(Index size) {
  if (size < 64) return size;
  const int octave = bit_width(size) - 3;
  return 44 + 4 * static_cast<Word>(octave) + (size >> octave);
}

/// Larger buckets and more merit, then a scrambled key: plain keys would let each bucket
/// lose to the next in long chains. No two buckets have the same priority.
DEVICE Word priority_of(const BucketsView& buckets, Index bucket, Index round) {
  const BucketRange range = buckets.ranges[bucket];
  const Word rank = buckets.go_by_merit ? Word{range.merit} << 8 | size_class(range.size)
                                        : size_class(range.size) << merit_bits | range.merit;
  const Index key = buckets.keys.empty() ? bucket : buckets.keys[bucket];
  return (rank << 32) | scramble(key + scramble(round));
}

/// One pass of `priority`: a claim and its verification, by one thread or one team for each bucket.
/// In a later pass, the losers that meet no winner try again.
struct ClaimPass {
  static constexpr int number_shift = 32 + merit_bits + 8;

  BucketsView buckets;
  ClaimsView claims;
  Index round;
  Word number = 0;

  /// A better claim displaces a worse one, so the order of the threads cannot pick the winner.
  template <class Lanes>
  DEVICE void claim(const Lanes& team, Index bucket) const {
    if (number > 0 && meets_claim_over(team, bucket, won_word() - 1)) return;
    const Word mine = claim_of(bucket);
    const Span<const Index> cells = buckets[bucket];
    for (const Index cell : cells) prefetch(&claims.words[cell]);
    for (size_t k = team.lane; k < cells.size(); k += Lanes::size) {
      Word& word = claims.words[cells[k]];
      for (Word seen = atomic_load(word); seen < mine;) {
        const Word held = atomic_cas(word, seen, mine);
        seen = held == seen ? mine : held;
      }
    }
  }

  template <class Lanes>
  [[nodiscard]] DEVICE bool has_won(const Lanes& team, Index bucket) const {
    return buckets.ranges[bucket].size > 0 && !meets_claim_over(team, bucket, claim_of(bucket));
  }

  /// Puts a winner's cells beyond any later claim. Whoever reads them meanwhile has lost anyway.
  template <class Lanes>
  DEVICE void secure(const Lanes& team, Index bucket) const {
    const Span<const Index> cells = buckets[bucket];
    for (size_t k = team.lane; k < cells.size(); k += Lanes::size)
      atomic_store(claims.words[cells[k]], won_word());
  }

 private:
  [[nodiscard]] DEVICE Word claim_of(Index bucket) const {
    return claims.stamped((number << number_shift) | priority_of(buckets, bucket, round));
  }

  [[nodiscard]] DEVICE Word won_word() const {
    return claims.stamped((Word{1} << ClaimsView::payload_bits) - 1);
  }

  template <class Lanes>
  [[nodiscard]] DEVICE bool meets_claim_over(const Lanes& team, Index bucket, Word limit) const {
    const BucketRange range = buckets.ranges[bucket];
    bool found = false;
    for (size_t k = team.lane; k < size_t{range.size} + range.ring_size && !found;
         k += Lanes::size) {
      const Index cell = buckets.cells[range.start + k];
      found = cell != no_index && atomic_load(claims.words[cell]) > limit;
    }
    return team.any(found);
  }
};

/// One of several passes, for one bucket.
struct RepeatedPass {
  ClaimPass pass;
  Span<Byte> flags;
  bool is_verifying;
  bool is_last;

  template <class Lanes>
  DEVICE void operator()(const Lanes& team, Index i) const {
    if (team.any(pass.number > 0 && flags[i] != 0)) return;
    if (!is_verifying) return pass.claim(team, i);
    const bool has_won = pass.has_won(team, i);
    if (has_won && !is_last) pass.secure(team, i);
    if (team.lane == 0) flags[i] = has_won ? 1 : 0;
  }
  DEVICE void operator()(Index i) const { (*this)(LoneThread{}, i); }
};

/// Wide buckets are dear to build and often meet, so further passes pay, and more so while the
/// buckets are too few to keep a GPU busy.
Buffer<Index> nominate_in_passes(Device& device, ClaimPass pass) {
  const size_t count = pass.buckets.size();
  Buffer<Byte> flags(device, count);
  const Word passes = pass.buckets.are_dear || count <= 8192 ? 3 : count <= 16384 ? 2 : 1;
  for (; pass.number < passes; ++pass.number) {
    for (const bool is_verifying : {false, true}) {
      const RepeatedPass body{pass, flags.span(), is_verifying, pass.number + 1 == passes};
      const char* name = is_verifying ? "verify" : "claim";
      pass.buckets.are_wide ? for_each_team(device, name, count, body)
                            : for_each(device, name, count, body);
    }
  }
  return flagged_positions(device, flags.view());
}

Buffer<Index> nominate_by_priority(Device& device, const ClaimPass& pass) {
  if (pass.buckets.are_wide || pass.buckets.are_dear) return nominate_in_passes(device, pass);
  const size_t count = pass.buckets.size();
  for_each(device, "claim", count, [=] DEVICE(Index i) { pass.claim(LoneThread{}, i); });
  return select(device, "verify", count,
                [=] DEVICE(Index i) { return pass.has_won(LoneThread{}, i); });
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

/// Of two holders whose buckets are neighbours, the earlier keeps its claims.
DEVICE bool keep_against_ring(const BucketsView& buckets, ClaimsView claims, Index bucket) {
  for (const Index neighbour : buckets.ring(bucket)) {
    const Word held = neighbour == no_index ? 0 : atomic_load(claims.words[neighbour]);
    if (claims.is_current(held) && held < claims.stamped(bucket)) {
      for (const Index cell : buckets[bucket]) atomic_store(claims.words[cell], 0);
      return false;
    }
  }
  return true;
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
  return select(device, "rings", buckets.size(), [=] DEVICE(Index bucket) {
    return has_won[bucket] != 0 && keep_against_ring(buckets, claims, bucket);
  });
}

}  // namespace

Buffer<Index> nominate(Device& device, BucketsView buckets, ClaimsView claims,
                       Nomination nomination, Index round) {
  return nomination == Nomination::priority ? nominate_by_priority(device, {buckets, claims, round})
                                            : nominate_by_race(device, buckets, claims, round);
}

}  // namespace tetrefine::BACKEND
