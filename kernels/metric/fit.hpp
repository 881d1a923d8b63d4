#pragma once

// What a mesh with no gaps is like in a metric.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/metric/metric_view.hpp"
#include "tetrefine/adapt.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] Buffer<double> qualities_in(Device& device, const MetricView& metric);
[[nodiscard]] MetricFit measure_fit(DeviceMesh& mesh, const MetricView& metric);

/// The cells that the metric asks for, as far as the present vertices show it.
struct CellForecast {
  double likely = 0;
  double least = 0;

  DEVICE void add(const CellForecast& other) {
    *this = {likely + other.likely, least + other.least};
  }
};
[[nodiscard]] CellForecast forecast_cells(Device& device, const MetricView& metric);
/// Those that are likely, in each cell.
[[nodiscard]] Buffer<double> cells_asked_for(Device& device, const MetricView& metric);

/// The mean in a cell of a density whose logarithm is linear, to second order.
DEVICE inline double mean_density(const Four<double>& d) {
  return 0.05 * ((d[0] + d[1]) + (d[2] + d[3])) +
         0.8 * sqrt((sqrt(d[0]) * sqrt(d[1]))) * sqrt((sqrt(d[2]) * sqrt(d[3])));
}

}  // namespace tetrefine::BACKEND
