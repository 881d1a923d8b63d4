#include "engine/steps/adaptation.hpp"

#include <ranges>

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/sweeps.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/metric/fit.hpp"
#include "kernels/round/settle.hpp"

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
    const double most = std::cbrt(*volume / (2 * unit_cell_volume));
    request.range = {std::min(request.range.least, most), std::min(request.range.most, most)};
  } else if (!size.limits_edges() && request.given.empty() && request.expressions.empty()) {
    request.given.sizes = own_sizes(mesh);
  }
  return request;
}

/// The metric at the vertices that are not removed.
Buffer<Tensor> tensors_left(DeviceMesh& mesh, const MetricView& metric) {
  const Span<const Index> fates = mesh.vertex_attributes[Label::fate].view();
  const Buffer<Index> listed =
      select(mesh.device, "metric", mesh.points.size(),
             [=] DEVICE(Index i) { return fates.empty() || fates[i] != fate::removed; });
  const Span<const Index> left = listed.view();
  return tabulate<Tensor>(mesh.device, "metric", left.size(),
                          [=] DEVICE(Index i) { return metric.frame_at(left[i]).tensor(); });
}

/// Compacts the mesh.
GivenMetric freeze(DeviceMesh& mesh, const MetricView& metric) {
  Buffer<Tensor> listed = tensors_left(mesh, metric);
  compact(mesh);
  if (!metric.frames.empty()) return {{}, std::move(listed)};
  const Span<const Tensor> tensors = listed.view();
  return {tabulate<double>(mesh.device, "metric", tensors.size(),
                           [=] DEVICE(Index i) { return 1 / sqrt(tensors[i].xx); })};
}

}  // namespace

AdaptResult adapt(DeviceMesh& mesh, Claims& claims, const AdaptTarget& target,
                  const AdaptOptions& options) {
  if (!mesh.edge_nodes.empty()) throw InvalidInput("a second-order mesh cannot be adapted");
  Device& device = mesh.device;
  const Device::Phase phase(device, "assess");
  const BorrowedTarget borrowed(mesh, target.size);
  MetricRequest request = request_of(mesh, target, borrowed.request());
  Constraints constraints(mesh, options.pins, borrow_pins(mesh, options.pins).view());
  Step step(mesh, claims, options.step);
  Sweeping sweeping{step,
                    mesh,
                    claims,
                    constraints,
                    options.max_cells.value_or(~size_t{0}),
                    target.size.max_volume};

  if (const std::optional<double> gradation = target.bounds.gradation) {
    // An expression can be graded only on a mesh that resolves it.
    if (target.size.size || !request.size.points.empty() || !request.expressions.empty()) {
      Metric ungraded(mesh, request);
      sweep_until_fit(sweeping, ungraded);
      request.given = freeze(mesh, ungraded.view());
    }
    request.given.grade(mesh, request.range, *gradation);
  }

  AdaptResult result;
  {
    Metric metric(mesh, request);
    sweep_until_fit(sweeping, metric);
    result.fit = measure_fit(mesh, metric.view());
    if (options.record_metric) {
      result.metrics =
          publish(device, entries_of(device, tensors_left(mesh, metric.view()).view()), 6);
      result.qualities = publish(device, qualities_in(device, metric.view()));
    }
  }
  result.sweeps = sweeping.sweeps;
  result.reached_max_cells = sweeping.reached_max_cells;
  static_cast<StepResult&>(result) = step.finish();
  return result;
}

}  // namespace tetrefine::BACKEND
