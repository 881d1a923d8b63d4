#pragma once

// The jobs that adapt. `scale` multiplies the number of cells that their targets ask for.

#include "apps/bench/rows.hpp"

namespace tetrefine::bench {

/// Four steps of a fine spherical front through Kuhn-16, after an untimed one that forms it.
[[nodiscard]] Job front_job(double scale);

/// The same with two regions whose interface halves the front, six tagged sides, a point field and
/// a real cell field.
[[nodiscard]] Job tagged_front_job(double scale);

/// From Kuhn-`n` to the metric polar-2, with its sizes divided by `fineness`. See Ibanez et al.,
/// "First benchmark of the Unstructured Grid Adaptation Working Group", 2017.
[[nodiscard]] Job polar_job(Index n, double fineness, double scale);

}  // namespace tetrefine::bench
