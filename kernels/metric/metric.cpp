#include "kernels/metric/metric.hpp"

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

}  // namespace

Arrivals Arrivals::gathered(Device& device, Span<const Index> chosen) const {
  Arrivals result;
  result.positions = gather(device, positions.view(), chosen);
  result.anchors.cells = gather(device, anchors.cells.view(), chosen);
  result.anchors.rows = {4, gather_rows(device, anchors.rows.sources.view(), chosen),
                         gather_rows(device, anchors.rows.weights.view(), chosen)};
  result.frames = gather(device, frames.view(), chosen);
  return result;
}

Metric::Metric(DeviceMesh& mesh, const MetricRequest& request)
    : mesh_(mesh),
      background_(mesh),
      field_(background_.mesh(), request),
      scales_(mesh.device, 0),
      frames_(mesh.device, 0) {
  refresh();
}

MetricView Metric::view() const {
  return {mesh_.points.view(), mesh_.cells.view(), scales_.view(), frames_.view()};
}

Buffer<Index> Metric::refresh() {
  Device& device = mesh_.device;
  const size_t count = mesh_.points.size();
  const Buffer<Frame> found =
      field_.at(mesh_.points.view(), background_.cells(), background_.rows());
  const Span<const Frame> frames = found.view();
  const MetricView old = view();
  Buffer<Index> changed = select(device, "metric", old.scales.size(), [=] DEVICE(Index i) {
    return old.frame_at(i).density() != frames[i].density();
  });
  store(sequence(device, count).view(), frames, count);
  return changed;
}

Arrivals Metric::prepare(Span<const Place> places) {
  Arrivals arrivals;
  arrivals.positions = tabulate<Point>(mesh_.device, "metric", places.size(),
                                       [=] DEVICE(Index i) { return places[i].position; });
  arrivals.anchors = background_.locate(places);
  arrivals.frames = field_.at(arrivals.positions.view(), arrivals.anchors.cells.view(),
                              arrivals.anchors.rows.view());
  return arrivals;
}

VertexChange Metric::admit(Buffer<Index> vertices, Arrivals arrivals, size_t appended) {
  VertexChange change =
      background_.change(std::move(vertices), std::move(arrivals.anchors), appended);
  store(change.moved.view(), arrivals.frames.view(), mesh_.points.size() + appended);
  return change;
}

void Metric::store(Span<const Index> vertices, Span<const Frame> frames, size_t count) {
  scales_.reserve(mesh_.points.capacity());
  scales_.resize(count);
  if (!field_.is_isotropic()) {
    frames_.reserve(mesh_.points.capacity());
    frames_.resize(count);
  }
  store_frames(mesh_.device, vertices, frames, scales_.span(), frames_.span());
}

}  // namespace tetrefine::BACKEND
