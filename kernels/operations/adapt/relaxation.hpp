#pragma once

// Moves that even out a whole mesh: each vertex takes one Newton step down its `StarEnergy`.

#include "kernels/metric/metric.hpp"
#include "kernels/operations/remesh/worklist.hpp"
#include "kernels/round/families.hpp"

namespace tetrefine::BACKEND {

/// The moves of one round.
struct Relaxations {
  Buckets buckets;
  Buffer<Place> places;
  Arrivals arrivals;
  std::optional<Families> families;
};

/// Tries those of the vertices that are awake and in the share.
[[nodiscard]] Relaxations find_relaxations(Worklist& worklist, Metric& metric,
                                           Span<const Seed> seeds, VertexShare share);

void make_relaxations(Worklist& worklist, Metric& metric, const Relaxations& found,
                      BucketsView buckets, Span<const Index> winners);

}  // namespace tetrefine::BACKEND
