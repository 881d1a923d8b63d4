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

/// Every round counts them anyway.
[[nodiscard]] inline size_t cells_in_all_parts(const DeviceMesh& mesh) {
  return mesh.is_in_step() ? mesh.peers->cells : mesh.cells.size();
}

}  // namespace tetrefine::BACKEND
