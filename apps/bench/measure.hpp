#pragma once

#include <nlohmann/json.hpp>

#include "apps/bench/rows.hpp"

namespace tetrefine::bench {

struct MeasureSettings {
  int repeats = 5;
  bool skips_download = false;
  bool shows_kernels = false;
};

/// Warms a new context with one run, times `repeats` more, and validates a last, profiled one.
/// Prints the figures, and returns them.
[[nodiscard]] nlohmann::ordered_json measure(const Row& row, double scale,
                                             const ContextOptions& options,
                                             const MeasureSettings& settings);

}  // namespace tetrefine::bench
