#pragma once

// A mesh as one part of a whole; see peers.hpp. Any other mesh is its own whole.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

struct SharedView {
  /// `Label::shared`.
  Span<const Index> flags;

  [[nodiscard]] DEVICE bool has(Index vertex) const { return !flags.empty() && flags[vertex] != 0; }
  [[nodiscard]] DEVICE Corners corners_of(const Simplex& simplex) const {
    Corners corners = 0;
    for (int k = 0; k < vertex_count_of(simplex); ++k) corners |= has(simplex[k]) ? 1U << k : 0;
    return corners;
  }
  /// Whether all its vertices are shared, as those of a cut are.
  [[nodiscard]] DEVICE bool has(const Simplex& simplex) const {
    return count_bits(corners_of(simplex)) == vertex_count_of(simplex);
  }
};

[[nodiscard]] inline SharedView shared_vertices(const DeviceMesh& mesh) {
  return {mesh.vertex_attributes[Label::shared].view()};
}

inline void flag_shared(DeviceMesh& mesh, const std::vector<Index>& vertices) {
  if (vertices.empty()) return;
  scatter(mesh.device, all_ones<Index>(mesh.device, vertices.size()).view(),
          Buffer(mesh.device, vertices).view(), mesh.vertex_attributes[Label::shared].span());
}

/// The sum over the parts that are in step with this one.
template <class Number>
[[nodiscard]] Number over_all_parts(const DeviceMesh& mesh, Number own) {
  if (!mesh.is_in_step()) return own;
  auto sum = static_cast<double>(own);
  mesh.peers->sum({&sum, 1});
  return static_cast<Number>(sum);
}

/// The same for the shared vertices among some rows of doubles, one for each vertex.
template <class Row>
void combine_shared(DeviceMesh& mesh, Span<Row> rows,
                    detail::Combination how = detail::Combination::sum) {
  if (!mesh.is_in_step()) return;
  Device& device = mesh.device;
  const SharedView shared = shared_vertices(mesh);
  const Buffer<Index> listed =
      select(device, "shared", rows.size(), [=] DEVICE(Index i) { return shared.has(i); });
  std::vector<Row> own = gather<Row>(device, rows, listed.view()).to_host();
  const size_t count = own.size() * sizeof(Row) / sizeof(double);
  mesh.peers->combine(listed.to_host(), {reinterpret_cast<double*>(own.data()), count}, how);
  scatter(device, Buffer(device, own).view(), listed.view(), rows);
}

/// Leaves out those that a lower part has too, so that each counts once in the whole.
[[nodiscard]] inline Buffer<Word> owned_edges(DeviceMesh& mesh, Buffer<Word> edges) {
  if (!mesh.is_in_step()) return edges;
  Device& device = mesh.device;
  const SharedView shared = shared_vertices(mesh);
  const Span<const Word> keys = edges.view();
  const Buffer<Index> listed = select(device, "shared", keys.size(), [=] DEVICE(Index i) {
    return shared.has(low_half(keys[i])) && shared.has(high_half(keys[i]));
  });
  std::vector<detail::Edge> ends;
  for (const Word key : gather(device, keys, listed.view()).to_host())
    ends.push_back({high_half(key), low_half(key)});
  Buffer<Byte> is_own = all_ones<Byte>(device, keys.size());
  scatter(device, Buffer(device, mesh.peers->owns(ends)).view(), listed.view(), is_own.span());
  return gather(device, keys, flagged_positions(device, is_own.view()).view());
}

/// Every round counts them anyway.
[[nodiscard]] inline size_t cells_in_all_parts(const DeviceMesh& mesh) {
  return mesh.is_in_step() ? mesh.peers->cells : mesh.cells.size();
}

}  // namespace tetrefine::BACKEND
