#include "kernels/metric/metric.hpp"

#include "kernels/fields/remap.hpp"
#include "kernels/metric/gradation.hpp"
#include "kernels/query/edges.hpp"

namespace tetrefine::BACKEND {
namespace {

template <class T>
Buffer<T> gather_rows(Device& device, Span<const T> values, Span<const Index> chosen) {
  return tabulate<T>(device, "gather", 4 * chosen.size(),
                     [=] DEVICE(Index i) { return values[4 * size_t{chosen[i / 4]} + i % 4]; });
}

void store_frames(Device& device, Span<const Index> vertices, Span<const Frame> values,
                  Span<double> scales, Span<Frame> frames) {
  for_each(device, "metric", vertices.size(), [=] DEVICE(Index i) {
    scales[vertices[i]] = frames.empty() ? values[i].xx : values[i].density();
    if (!frames.empty()) frames[vertices[i]] = values[i];
  });
}

GivenMetric as_given(Device& device, Buffer<Tensor> tensors, bool is_isotropic) {
  if (!is_isotropic) return {{}, std::move(tensors)};
  const Span<const Tensor> all = tensors.view();
  return {tabulate<double>(device, "metric", all.size(),
                           [=] DEVICE(Index i) { return 1 / sqrt(all[i].xx); })};
}

}  // namespace

Arrivals Arrivals::gathered(Device& device, Span<const Index> chosen) const {
  Arrivals result;
  result.positions = gather(device, positions.view(), chosen);
  result.anchors.cells = gather(device, anchors.cells.view(), chosen);
  result.anchors.rows.width = 4;
  result.anchors.rows.sources = gather_rows(device, anchors.rows.sources.view(), chosen);
  result.anchors.rows.weights = gather_rows(device, anchors.rows.weights.view(), chosen);
  if (!graded_cells.empty()) result.graded_cells = gather(device, graded_cells.view(), chosen);
  result.frames = gather(device, frames.view(), chosen);
  return result;
}

Metric::Metric(DeviceMesh& mesh, MetricRequest request)
    : mesh_(mesh), scales_(mesh.device, 0), frames_(mesh.device, 0) {
  // A buffer that moves is held twice, so that is done before the copy takes its memory.
  mesh.reserve_with_slack(mesh.points.size() + 1, mesh.cells.size());
  Journal& journal = *mesh.journal;
  journal.begin_resampling(mesh.device, mesh.points.size());
  journal.make_room_to_resample(mesh.points.capacity());
  input_.emplace(mesh);
  // Remapping needs no second copy of the same cells.
  is_input_shared_ = journal.old_cells && journal.old_revision == mesh.revision;
  if (is_input_shared_) journal.old_cells = input_->shapes();
  field_.emplace(input_->mesh(), std::move(request));
  if (mesh.peers) field_->resume(mesh.peers->pass);
  if (!field_->depends_on_cell())
    input_->mesh().cell_attributes = Attributes(mesh.device, mesh.cells.size());
  refresh();
}

Buffer<Tensor> Metric::tensors() const {
  const MetricView metric = view();
  return tabulate<Tensor>(mesh_.device, "metric", scales_.size(),
                          [=] DEVICE(Index i) { return metric.frame_at(i).tensor(); });
}

void Metric::grade(double gradation) {
  static const SizeTarget no_target;
  Buffer<Tensor> graded = tensors();
  BACKEND::grade(mesh_, neighbours_by_vertex(mesh_), gradation, graded.span());
  MetricRequest request{{no_target}, {}, {}, {field_->range().least, any_size}};
  request.given = as_given(mesh_.device, std::move(graded), frames_.empty());
  field_.emplace(graded_on_.emplace(mesh_).mesh(), std::move(request));
}

MetricView Metric::view() const {
  return {mesh_.points.view(), mesh_.cells.view(), scales_.view(), frames_.view()};
}

Buffer<Index> Metric::refresh() {
  Device& device = mesh_.device;
  const size_t count = mesh_.points.size();
  const Buffer<Frame> found =
      field_->at(mesh_.points.view(), (graded_on_ ? *graded_on_ : *input_).locate_vertices());
  const Span<const Frame> frames = found.view();
  const MetricView old = view();
  Buffer<Index> changed = select(device, "metric", old.scales.size(), [=] DEVICE(Index i) {
    return old.frame_at(i).density() != frames[i].density();
  });
  store(sequence(device, count).view(), frames, count);
  return changed;
}

void Metric::forget_field() {
  field_.reset();
  graded_on_.reset();
  if (is_input_shared_) mesh_.journal->old_cells = copy_shapes(input_->mesh());
  input_.reset();
}

Arrivals Metric::prepare(Span<const Place> places) {
  Arrivals arrivals;
  arrivals.positions = tabulate<Point>(mesh_.device, "metric", places.size(),
                                       [=] DEVICE(Index i) { return places[i].position; });
  arrivals.anchors = input_->locate(places);
  Anchors in_graded = graded_on_ ? graded_on_->locate(places) : Anchors();
  arrivals.frames =
      field_->at(arrivals.positions.view(), graded_on_ ? in_graded : arrivals.anchors);
  arrivals.graded_cells = std::move(in_graded.cells);
  return arrivals;
}

VertexChange Metric::admit(Buffer<Index> vertices, Arrivals arrivals, size_t appended) {
  const size_t count = mesh_.points.size() + appended;
  mesh_.reserve_with_slack(count, mesh_.cells.size());
  mesh_.journal->make_room_to_resample(mesh_.points.capacity());
  input_->follow(vertices.view(), arrivals.anchors.cells.view(), count);
  if (graded_on_) graded_on_->follow(vertices.view(), arrivals.graded_cells.view(), count);
  store(vertices.view(), arrivals.frames.view(), count);
  const Attributes& old = input_->mesh().vertex_attributes;
  Resampling values{old.interpolated(arrivals.anchors.rows), old.count(), appended};
  return {.rows = std::move(arrivals.anchors.rows),
          .moved = std::move(vertices),
          .resampling = std::move(values)};
}

void Metric::store(Span<const Index> vertices, Span<const Frame> frames, size_t count) {
  scales_.reserve(mesh_.points.capacity());
  scales_.resize(count);
  if (!field_->is_isotropic()) {
    frames_.reserve(mesh_.points.capacity());
    frames_.resize(count);
  }
  store_frames(mesh_.device, vertices, frames, scales_.span(), frames_.span());
}

}  // namespace tetrefine::BACKEND
