#pragma once

#include <optional>

#include "kernels/geometry/measures.hpp"
#include "kernels/mesh/attributes.hpp"
#include "kernels/topology/simplex_table.hpp"

namespace tetrefine::BACKEND {

/// The triangles, the lines or the points that the mesh stores beside its cells.
///
/// Rounds edit the list in place: further children of an element go to the end, and one that is
/// removed stays, with no vertex. The step ends by putting it in order.
struct StoredSimplices {
  /// Their vertices, in the order that orients them.
  Buffer<Simplex> simplices;
  Attributes attributes;
  SimplexTable table;

  /// Whether some are repeats, or are no face or edge of a cell. Unknown until the first edit.
  std::optional<bool> has_strays;
  /// How many there were when the list was last in order. Each of those heads a chain.
  size_t chain_count;
  /// The next in each element's chain, or `no_index`. Empty while the list is in order.
  Buffer<Index> successors;

  StoredSimplices(Device& device, Buffer<Simplex> vertices, Attributes values);

  [[nodiscard]] bool is_in_order() const { return successors.empty(); }
  /// A copy with each element's children in its place, and without those that were removed.
  [[nodiscard]] StoredSimplices in_order(Device& device) const;
};

/// The keys for a table.
[[nodiscard]] Buffer<Simplex> with_sorted_vertices(Device& device, Span<const Simplex> simplices);

/// Corners that the simplex lacks are at the origin.
DEVICE inline Tetrahedron corners_at(Span<const Point> points, const Simplex& simplex) {
  Tetrahedron corners{};
  for (int k = 0; k < vertex_count_of(simplex); ++k) corners.set(k, points[simplex[k]]);
  return corners;
}

/// The length of a line, or the area of a triangle.
DEVICE inline double size_of_stored(const Tetrahedron& corners, const Simplex& simplex) {
  return vertex_count_of(simplex) == 2 ? distance(corners[0], corners[1])
                                       : area({corners[0], corners[1], corners[2]});
}

}  // namespace tetrefine::BACKEND
