#pragma once

#include <optional>

#include "engine/steps/step.hpp"
#include "kernels/constraints/constraints.hpp"
#include "kernels/metric/metric.hpp"

namespace tetrefine::BACKEND {

/// What the sweeps of one adaptation share.
struct Sweeping {
  Step& step;
  DeviceMesh& mesh;
  Claims& claims;
  Constraints& constraints;
  size_t max_cells;
  std::optional<double> max_volume;

  size_t sweeps = 0;
  bool reached_max_cells = false;
};

/// Collapses, splits, flips and moves until the mesh fits the metric as well as it is going to.
/// It leaves no gaps, and the removed vertices in their slots.
void sweep_until_fit(Sweeping& sweeping, Metric& metric);

}  // namespace tetrefine::BACKEND
