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

void Journal::begin_resampling(Device& device, size_t vertex_count) {
  VertexChange entry{.rows = {4}, .replaces_all = true};
  entry.rows.sources = tabulate<Index>(device, "journal", 4 * vertex_count, [=] DEVICE(Index i) {
    return i % 4 == 0 ? i / 4 : no_index;
  });
  entry.rows.weights = tabulate<double>(device, "journal", 4 * vertex_count,
                                        [=] DEVICE(Index i) { return i % 4 == 0 ? 1.0 : 0.0; });
  vertex_changes.push_back(std::move(entry));
}

void Journal::make_room_to_resample(size_t vertex_count) {
  VertexRows& rows = vertex_changes.back().rows;
  rows.sources.reserve(rows.width * vertex_count);
  rows.weights.reserve(rows.width * vertex_count);
}

void Journal::note(Device& device, VertexChange&& change) {
  if (!change.resampling) return vertex_changes.push_back(std::move(change));
  VertexRows& rows = vertex_changes.back().rows;
  const size_t width = rows.width;
  rows.sources.resize(rows.sources.size() + width * change.appended_count());
  rows.weights.resize(rows.sources.size());
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  const RowsView from = change.rows.view();
  const Span<const Index> vertices = change.moved.view();
  for_each<size_t>(device, "journal", from.sources.size(), [=] DEVICE(size_t i) {
    const size_t slot = vertices[i / width] * width + i % width;
    sources[slot] = from.sources[i];
    weights[slot] = from.weights[i];
  });
}

}  // namespace tetrefine::BACKEND
