#include "engine/steps/adaptation.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/sweeps.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/metric/fit.hpp"

namespace tetrefine::BACKEND {
namespace {

void add_given(DeviceMesh& mesh, GivenMetric& given, const MatrixView& values,
               const std::string& name) {
  const MatrixView rows = detail::with_rows(values, mesh.points.size(), "vertices", name);
  given.add(mesh, Borrowed<double>(mesh.device, rows, name).view(), rows.columns, name);
}

void add_named(DeviceMesh& mesh, MetricRequest& request, const std::string& text) {
  if (const DeviceField* field = mesh.vertex_attributes.find(text)) {
    const auto view_of = [&](const auto& values) {
      return MatrixView(values.data(), mesh.points.size(), field->width, own_location);
    };
    return add_given(mesh, request.given, std::visit(view_of, field->values),
                     "the metric '" + text + "'");
  }
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(';', start);
    request.expressions.push_back(text.substr(start, end - start));
  }
  if (request.expressions.size() == 6) return;
  std::string fields;
  for (const DeviceField& field : mesh.vertex_attributes.fields()) {
    if (!field.name.empty())
      fields += (fields.empty() ? " The point fields are '" : ", '") + field.name + "'";
  }
  throw InvalidInput("the metric '" + text +
                     "' is no point field, nor six expressions as xx;yy;zz;xy;yz;xz." +
                     (fields.empty() ? " The mesh has no point field" : fields) + ".");
}

MetricRequest request_of(DeviceMesh& mesh, const AdaptTarget& target, const SizeRequest& size) {
  MetricRequest request{size, {}, {}, range_of(mesh, target.bounds)};
  if (!size.vertex_sizes.empty()) request.given.add(mesh, size.vertex_sizes, 1, "the size");
  if (target.vertex_metrics.rows > 0)
    add_given(mesh, request.given, target.vertex_metrics, "the metric");
  if (target.metric) add_named(mesh, request, *target.metric);
  if (const std::optional<double> volume = size.target.max_volume) {
    // The largest cells have about twice the mean volume.
    const double most = cube_root(*volume / (2 * unit_cell_volume));
    request.range = {std::min(request.range.least, most), std::min(request.range.most, most)};
  }
  if (!size.limits_edges() && request.given.empty() && request.expressions.empty()) {
    request.given.sizes = own_sizes(mesh);
  }
  return request;
}

Buffer<Index> vertices_left(DeviceMesh& mesh) {
  const Span<const Index> fates = mesh.vertex_attributes[Label::fate].view();
  return select(mesh.device, "metric", mesh.points.size(),
                [=] DEVICE(Index i) { return fates.empty() || fates[i] != fate::removed; });
}

void describe_fit(DeviceMesh& mesh, Metric& metric, bool records_metric, AdaptResult& result) {
  Device& device = mesh.device;
  metric.forget_field();
  result.fit = measure_fit(mesh, metric.view());
  if (!records_metric) return;
  result.metrics =
      publish(device, gather(device, metric.tensors().view(), vertices_left(mesh).view()));
  result.qualities = publish(device, qualities_in(device, metric.view()));
}

}  // namespace

AdaptResult adapt(DeviceMesh& mesh, Claims& claims, const AdaptTarget& target,
                  const AdaptOptions& options) {
  Device& device = mesh.device;
  const Device::Phase phase(device, "assess");
  const BorrowedTarget borrowed(mesh, target.size);
  Constraints constraints(mesh, options.pins, borrow_pins(mesh, options.pins).view());
  Step step(mesh, claims, options.step);
  AdaptResult result;
  {
    Metric metric(mesh, request_of(mesh, target, borrowed.request()));
    const Sweeps sweeps = sweep_until_fit(
        {step, mesh, claims, constraints, metric},
        {options.max_cells.value_or(~size_t{0}), target.size.max_volume, target.bounds.gradation});
    result.sweeps = sweeps.count;
    result.reached_max_cells = sweeps.reached_max_cells;
    describe_fit(mesh, metric, options.record_metric, result);
  }
  // Remapping takes the most memory of all, and the next step makes these again.
  claims = {};
  static_cast<StepResult&>(result) = step.finish();
  return result;
}

detail::Assessment assess(DeviceMesh& mesh, const AdaptTarget& target) {
  const BorrowedTarget borrowed(mesh, target.size);
  Metric metric(mesh, request_of(mesh, target, borrowed.request()));
  if (target.bounds.gradation) {
    metric.grade(*target.bounds.gradation);
    metric.refresh();
  }
  detail::Assessment result;
  describe_fit(mesh, metric, /*records_metric=*/true, result);
  result.cell_counts = publish(mesh.device, cells_asked_for(mesh.device, metric.view()));
  return result;
}

void find_size_sources(DeviceMesh& mesh, const AdaptTarget& target, const Pins& pins) {
  static_assert(sizeof(SizeSource) == sizeof(detail::Peers::Pass::Source));
  const BorrowedTarget borrowed(mesh, target.size);
  Constraints constraints(mesh, pins, borrow_pins(mesh, pins).view());
  Metric metric(mesh, request_of(mesh, target, borrowed.request()));
  constraints.flag_vertices();
  constraints.flag_wedges();
  metric.field().add_sources(mesh, constraints.view(), metric.view());
}

}  // namespace tetrefine::BACKEND
