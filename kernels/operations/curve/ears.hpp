#pragma once

// An *ear* is a cell with two facets of a smooth surface, or two edges of a smooth ridge. Once they
// bend, its Jacobian vanishes where they meet. Splitting the edge across parts them.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

/// Of a curved mesh.
class Ears {
 public:
  explicit Ears(DeviceMesh& mesh)
      : mesh_(mesh.view()),
        ridges_(mesh.lining.value().ridges.table.view()),
        parts_(mesh.lining.value().view().ridge_parts) {}

  /// Which of its edges is to be split, or -1 if the cell is no ear.
  [[nodiscard]] DEVICE int edge_across(Index cell) const {
    const Simplex vertices = mesh_.cells[cell].vertices;
    Corners facets = 0;
    for (int k = 0; k < 4; ++k) facets |= mesh_.is_surface(half_face(cell, k)) ? 1U << k : 0;
    NO_UNROLL
    for (int edge = 0; edge < 6 && facets != 0; ++edge) {
      const Corners ends = corners_of_edge(edge);
      const Simplex across = subsimplex(vertices, ends);
      const Simplex hinge = subsimplex(vertices, all_corners ^ ends);
      if (((facets & ends) == ends && is_smooth(hinge, across)) || is_on_ridge(hinge[0], across) ||
          is_on_ridge(hinge[1], across))
        return edge;
    }
    return -1;
  }

 private:
  /// Tangent patches have a ridge too, so beyond 140 degrees any fold counts.
  [[nodiscard]] DEVICE bool is_smooth(const Simplex& hinge, const Simplex& tips) const {
    const auto facing = [&](int k) { return unit(normal(mesh_.triangle(hinge.with(2, tips[k])))); };
    return !ridges_.contains(hinge) || dot(facing(0), facing(1)) < -0.766;
  }

  /// Whether one ridge runs from end to end by way of the vertex.
  [[nodiscard]] DEVICE bool is_on_ridge(Index vertex, const Simplex& ends) const {
    const Index first = ridges_.find(edge_between(vertex, ends[0]));
    const Index second = first == no_index ? no_index : ridges_.find(edge_between(vertex, ends[1]));
    return second != no_index && parts_[first] == parts_[second];
  }

  MeshView mesh_;
  SimplexTableView ridges_;
  Span<const SurfacePart> parts_;
};

[[nodiscard]] inline Buffer<Simplex> list_edges_across_ears(DeviceMesh& mesh) {
  const Ears ears(mesh);
  const Buffer<Index> listed =
      select(mesh.device, "ears", mesh.cells.size(),
             [=] DEVICE(Index cell) { return ears.edge_across(cell) >= 0; });
  const Span<const Index> found = listed.view();
  const Span<const Cell> cells = mesh.cells.view();
  return tabulate<Simplex>(mesh.device, "ears", found.size(), [=] DEVICE(Index i) {
    return subsimplex(cells[found[i]].vertices, corners_of_edge(ears.edge_across(found[i])));
  });
}

}  // namespace tetrefine::BACKEND
