#include "kernels/mesh/journal.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

void VertexChange::apply_to(Device& device, Attributes& vertices) const {
  if (resampling) {
    vertices.resample(moved.view(), resampling->values, resampling->old_count,
                      resampling->appended);
  } else if (replaces_all) {
    vertices.resample(sequence(device, rows.size()).view(), vertices.interpolated(rows),
                      vertices.count(), rows.size() - vertices.count());
  } else if (!kept.empty()) {
    vertices = vertices.gathered(kept.view());
  } else if (!moved.empty()) {
    vertices.interpolate_anew(moved.view(), rows);
  } else {
    vertices.append_interpolated(rows);
  }
}

void VertexChange::take_rows(Device& device, const VertexChange& resampled) {
  const size_t width = rows.width;
  rows.sources.resize(rows.sources.size() + width * resampled.appended_count());
  rows.weights.resize(rows.sources.size());
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  const RowsView from = resampled.rows.view();
  const Span<const Index> vertices = resampled.moved.view();
  for_each<size_t>(device, "journal", from.sources.size(), [=] DEVICE(size_t i) {
    const size_t slot = vertices[i / width] * width + i % width;
    sources[slot] = from.sources[i];
    weights[slot] = from.weights[i];
  });
}

}  // namespace tetrefine::BACKEND
