#include "kernels/metric/fit.hpp"

#include "kernels/expression/elementary.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/parallel/reduce.hpp"
#include "kernels/query/edges.hpp"

namespace tetrefine::BACKEND {
namespace {

struct LengthTally {
  Tally lengths;
  MetricFit::Histogram histogram{};

  DEVICE void add(const LengthTally& other) {
    lengths.add(other.lengths);
    UNROLL
    for (size_t k = 0; k < histogram.size(); ++k) histogram[k] += other.histogram[k];
  }
};

DEVICE double logarithmic_mean(double a, double b) {
  return fabs(a - b) < 0.01 * a ? mean_length(a, b) : (a - b) / elementary::log(a / b);
}

DEVICE CellForecast forecast_in(const MetricView& metric, Index cell) {
  const Simplex v = metric.cells[cell].vertices;
  const Four<double> d{metric.density_at(v[0]), metric.density_at(v[1]), metric.density_at(v[2]),
                       metric.density_at(v[3])};
  const double cells = estimate_orientation(metric.cell(v).tet).value / (6 * unit_cell_volume);
  return {cells * mean_density(d), cells * std::min(std::min(d[0], d[1]), std::min(d[2], d[3]))};
}

}  // namespace

Buffer<double> qualities_in(Device& device, const MetricView& metric) {
  return tabulate<double>(device, "fit", metric.cells.size(), [=] DEVICE(Index cell) {
    const double shape = metric.cell(cell).shape();
    return std::min(1.0, cube_root(shape * shape));
  });
}

MetricFit measure_fit(DeviceMesh& mesh, const MetricView& metric) {
  const Buffer<Word> listed = owned_edges(mesh, list_edges(mesh));
  const Span<const Word> edges = listed.view();
  const auto tally = reduce<LengthTally>(mesh.device, "fit", edges.size(), [=] DEVICE(Index i) {
    const Index a = low_half(edges[i]);
    const Index b = high_half(edges[i]);
    const Point along = metric.points[a] - metric.points[b];
    const double value = logarithmic_mean(sqrt(metric.squared_length_at(a, along)),
                                          sqrt(metric.squared_length_at(b, along)));
    const int bin = std::clamp(elementary::binary_exponent(value * value) + 4, 0, 7);
    LengthTally one{Tally::of(value)};
    UNROLL
    for (int k = 0; k < 8; ++k) one.histogram[k] = k == bin ? 1 : 0;
    return one;
  });
  const Buffer<double> measured = qualities_in(mesh.device, metric);
  const Span<const double> qualities = measured.view();
  const auto quality = reduce<Tally>(mesh.device, "fit", qualities.size(),
                                     [=] DEVICE(Index i) { return Tally::of(qualities[i]); });
  return {tally.lengths.summary(), quality.summary(), tally.histogram};
}

CellForecast forecast_cells(Device& device, const MetricView& metric) {
  return reduce<CellForecast>(device, "forecast", metric.cells.size(),
                              [=] DEVICE(Index cell) { return forecast_in(metric, cell); });
}

Buffer<double> cells_asked_for(Device& device, const MetricView& metric) {
  return tabulate<double>(device, "forecast", metric.cells.size(),
                          [=] DEVICE(Index cell) { return forecast_in(metric, cell).likely; });
}

}  // namespace tetrefine::BACKEND
