#pragma once

// Candidates that must win together, as those at twin faces must.

#include "kernels/round/buckets.hpp"

namespace tetrefine::BACKEND {

enum class Standing : Byte {
  entered,
  /// A member has withdrawn.
  incomplete,
  /// The cells of two members are the same, or are neighbours, so one round cannot rewrite both.
  tangled,
  over_budget,
};

struct Families {
  /// Family `i` is the buckets from `starts[i]` up to `starts[i + 1]`.
  Buffer<Index> starts;
  /// One bucket for each, which is empty unless it has entered.
  Buckets joined;
  Buffer<Standing> standings;
  bool is_over_budget = false;
  bool has_entrants = false;

  /// The buckets of those that have entered have `room` cells at most.
  Families(Device& device, BucketsView members, Buffer<Index> family_starts,
           size_t room = ~size_t{0});

  /// Part of the constructor, which nvcc does not let launch kernels.
  void join(Device& device, BucketsView members, size_t room);

  /// Ascending.
  [[nodiscard]] Buffer<Index> members_of(Device& device, Span<const Index> families) const;
};

/// The first members of the families that are incomplete or tangled.
[[nodiscard]] Buffer<Index> list_failed(Device& device, const Families& families);

}  // namespace tetrefine::BACKEND
