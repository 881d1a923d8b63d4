#include "kernels/operations/curve/ears.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

struct Ears {
  MeshView mesh;
  LiningView lining;
  SimplexTableView ridges;
  /// Three for each facet.
  SimplexTableView sides;

  [[nodiscard]] DEVICE Byte edge_across(Index cell) const {
    const Simplex vertices = mesh.cells[cell].vertices;
    Corners facets = 0;
    for (int k = 0; k < 4; ++k) facets |= mesh.is_surface(half_face(cell, k)) ? 1U << k : 0;
    NO_UNROLL
    for (Byte edge = 0; edge < 6; ++edge) {
      const Corners ends = corners_of_edge(edge);
      const Simplex across = subsimplex(vertices, ends);
      const Simplex hinge = subsimplex(vertices, all_corners ^ ends);
      if ((facets & ends) == ends && is_gentle_fold(hinge, across)) return edge;
      for (int k = 0; k < 2; ++k) {
        const bool is_facet = (facets >> vertices.find(hinge[1 - k]) & 1) != 0;
        if (is_facet ? is_on_ridge(hinge[k], across)
                     : is_on_patch(hinge[k], across.with(2, hinge[1 - k])))
          return edge;
      }
    }
    return no_ear;
  }

 private:
  /// Patches may be tangent, so beyond 140 degrees any fold counts.
  [[nodiscard]] DEVICE bool is_gentle_fold(const Simplex& hinge, const Simplex& tips) const {
    const auto facing = [&](int k) { return unit(normal(mesh.triangle(hinge.with(2, tips[k])))); };
    const auto patch = [&](int k) { return lining.part_of(lining.find(hinge.with(2, tips[k]))); };
    return patch(0) == patch(1) || dot(facing(0), facing(1)) < -0.766;
  }

  /// Whether one ridge runs from end to end by way of the vertex.
  [[nodiscard]] DEVICE bool is_on_ridge(Index vertex, const Simplex& ends) const {
    const Index first = ridges.find(edge_between(vertex, ends[0]));
    const Index second = first == no_index ? no_index : ridges.find(edge_between(vertex, ends[1]));
    return second != no_index && lining.part_of(first) == lining.part_of(second);
  }

  /// Whether the edges from the vertex to three others are within one patch.
  [[nodiscard]] DEVICE bool is_on_patch(Index vertex, const Simplex& ends) const {
    SurfacePart patch = no_index;
    for (int k = 0; k < 3; ++k) {
      const Simplex edge = edge_between(vertex, ends[k]);
      const Index side = sides.find(edge);
      if (side == no_index || ridges.contains(edge) ||
          (k > 0 && lining.facet_parts[side / 3] != patch))
        return false;
      patch = lining.facet_parts[side / 3];
    }
    return true;
  }
};

}  // namespace

Buffer<Byte> find_ears(DeviceMesh& mesh) {
  const LiningView lining = mesh.lining.value().view();
  const auto side_at = [=] DEVICE(Index i) -> Simplex {
    const Simplex corners = lining.facets[i / 3];
    return edge_between(corners[static_cast<int>(i % 3)], corners[static_cast<int>((i + 1) % 3)]);
  };
  const SimplexTable sides(
      mesh.device, tabulate<Simplex>(mesh.device, "ears", 3 * lining.facets.size(), side_at));
  const Ears ears{mesh.view(), lining, mesh.lining.value().ridges.table.view(), sides.view()};
  return tabulate<Byte>(mesh.device, "ears", mesh.cells.size(),
                        [=] DEVICE(Index cell) { return ears.edge_across(cell); });
}

Buffer<Simplex> list_edges_across_ears(DeviceMesh& mesh) {
  const Buffer<Byte> found = find_ears(mesh);
  const Span<const Byte> edges = found.view();
  const Buffer<Index> listed = select(mesh.device, "ears", edges.size(),
                                      [=] DEVICE(Index cell) { return edges[cell] != no_ear; });
  const Span<const Index> ears = listed.view();
  const Span<const Cell> cells = mesh.cells.view();
  return tabulate<Simplex>(mesh.device, "ears", ears.size(), [=] DEVICE(Index i) {
    return subsimplex(cells[ears[i]].vertices, corners_of_edge(edges[ears[i]]));
  });
}

}  // namespace tetrefine::BACKEND
