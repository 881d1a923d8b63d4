#pragma once

#include "kernels/round/buckets.hpp"
#include "kernels/round/claims.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::BACKEND {

/// Picks buckets that share no cell and have none in each other's rings, and at least one if any
/// has cells. Returns them ascending.
///
/// `claims` must be newly renewed. `round` varies the order among equals, so that no bucket
/// always comes last. `race` sorts the cells of each bucket.
[[nodiscard]] Buffer<Index> nominate(Device& device, BucketsView buckets, ClaimsView claims,
                                     Nomination nomination, Index round);

}  // namespace tetrefine::BACKEND
