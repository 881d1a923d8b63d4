#pragma once

// A vertex that no cell has any more stays until the mesh is compacted, so that the others keep
// their numbers.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Values of `Label::fate`. Other vertices have 0.
namespace fate {
inline constexpr Index inserted = 1;
inline constexpr Index removed = 2;
/// Pinned like an inserted one, but no file records it.
inline constexpr Index of_cloud = 3;
}  // namespace fate

/// Gives the vertices `Label::fate`, if they lack it.
Span<Index> fates_of(DeviceMesh& mesh);

DEVICE inline Simplex renumbered(const Simplex& simplex, Span<const Index> numbers) {
  const auto at = [&](int k) { return simplex[k] == no_index ? no_index : numbers[simplex[k]]; };
  return {at(0), at(1), at(2), at(3)};
}

/// Takes them out of a compact mesh. The others keep their order.
void drop_removed_vertices(DeviceMesh& mesh);

/// Leaves a compact mesh the `kept` vertices, in that order. `numbers` has the new number of each
/// old one. If it throws, nothing changes.
void keep_vertices(DeviceMesh& mesh, Buffer<Index> kept, Span<const Index> numbers);

}  // namespace tetrefine::BACKEND
