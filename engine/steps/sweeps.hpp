#pragma once

#include <optional>

#include "engine/steps/step.hpp"
#include "kernels/constraints/constraints.hpp"
#include "kernels/metric/metric.hpp"

namespace tetrefine::BACKEND {

/// What an adaptation works with.
struct Workpiece {
  Step& step;
  DeviceMesh& mesh;
  Claims& claims;
  Constraints& constraints;
  Metric& metric;
};

struct SweepLimits {
  size_t max_cells;
  std::optional<double> max_volume;
  std::optional<double> gradation;
};

struct Sweeps {
  size_t count = 0;
  bool reached_max_cells = false;
};

/// Collapses, splits, flips and moves until the mesh fits the metric as well as it is going to.
/// It leaves no gaps, and the removed vertices in their slots.
[[nodiscard]] Sweeps sweep_until_fit(const Workpiece& workpiece, const SweepLimits& limits);

}  // namespace tetrefine::BACKEND
