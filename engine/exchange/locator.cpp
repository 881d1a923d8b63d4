// The cells that a rank once had, for the vertices of all ranks to take their values from.

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/exchange/exchange.hpp"
#include "kernels/geometry/signs.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE OUT_OF_LINE Nearest nearest_face(Tetrahedron tet, Point point) {
  Nearest nearest{0};
  NO_UNROLL
  for (int face = 0; face < 4; ++face) {
    const Point offset = offset_to_triangle(face_of(tet, face), point);
    if (dot(offset, offset) < nearest.squared_distance)
      nearest = {static_cast<Index>(face), dot(offset, offset)};
  }
  return nearest;
}

/// A point that is on a face but for rounding takes nothing from the corner off it.
DEVICE Four<double> weights_in(const Tetrahedron& tet, const Point& point, bool is_inside) {
  const Nearest nearest = nearest_face(tet, point);
  const double rounding = 0x1p-44 * largest_coordinate(point);
  LastAttempt attempt;
  if (is_inside && nearest.squared_distance > rounding * rounding)
    return barycentric(attempt, tet, point);
  const auto face = static_cast<int>(nearest.item);
  const Point on_face = weights_of_nearest(face_of(tet, face), point);
  Four<double> weights{};
  for (int k = 0; k < 3; ++k) weights.set(face_corner(face, k), coordinate(on_face, k));
  return weights;
}

Buffer<Cell> unlinked_cells(Device& device, Span<const Index> nodes) {
  return tabulate<Cell>(device, "background", nodes.size() / 4, [=] DEVICE(Index cell) {
    const Index* own = &nodes[4 * size_t{cell}];
    return Cell{{own[0], own[1], own[2], own[3]}, {}};
  });
}

class ResidentLocator final : public detail::Locator {
 public:
  ResidentLocator(Device& device, const MeshData& mesh, const std::vector<std::int64_t>& bodies)
      : device_(device),
        points_(device, mesh.vertices),
        cells_(unlinked_cells(device, Buffer(device, mesh.cells.nodes).view())),
        bodies_(device, bodies),
        tree_(build_cell_tree(device, view(), sequence(device, cells_.size()))) {
    if (!cells_.empty()) add_slabs_to_cell_tree(device, view(), tree_);
  }

  [[nodiscard]] std::vector<Found> locate(const std::vector<Sought>& points,
                                          double reach) const override {
    const Buffer<Sought> uploaded(device_, points);
    const Span<const Sought> sought = uploaded.view();
    const Span<const std::int64_t> bodies = bodies_.view();
    const MeshView mesh = view();
    const BoxTreeView tree = tree_.view;
    const auto find = [=] DEVICE(Index i) -> Found {
      const Point point = sought[i].point;
      const auto is_in_body = [&](Index cell) {
        return bodies[mesh.cells[cell].vertices[0]] == sought[i].body;
      };
      Nearest nearest;
      tree.search(point, 0, [&](Index cell) {
        const Tetrahedron tet = mesh.tetrahedron(cell);
        if (box_of(tet).contains(point) && is_in_body(cell) && contains(tet, point))
          nearest = {cell, 0};
        return nearest.item == no_index;
      });
      const bool is_inside = nearest.item != no_index;
      if (!is_inside) {
        nearest = tree.nearest(point, reach * reach, [&](Index cell) {
          return is_in_body(cell) ? nearest_face(mesh.tetrahedron(cell), point).squared_distance
                                  : +infinity;
        });
      }
      if (nearest.item == no_index) return {};
      const Simplex v = mesh.cells[nearest.item].vertices;
      const Four<double> w = weights_in(mesh.tetrahedron(v), point, is_inside);
      return {nearest.squared_distance, {v[0], v[1], v[2], v[3]}, {w[0], w[1], w[2], w[3]}};
    };
    return tabulate<Found>(device_, "locate", sought.size(), find).to_host();
  }

 private:
  [[nodiscard]] MeshView view() const { return {points_.view(), cells_.view()}; }

  Device& device_;
  Buffer<Point> points_;
  Buffer<Cell> cells_;
  Buffer<std::int64_t> bodies_;
  BoxTree tree_;
};

}  // namespace

std::unique_ptr<detail::Locator> make_locator(Device& device, const MeshData& mesh,
                                              const std::vector<std::int64_t>& bodies) {
  return std::make_unique<ResidentLocator>(device, mesh, bodies);
}

Matrix with_sums(Device& device, const MatrixView& values, const detail::WeightedSums& sums,
                 const MatrixView& terms) {
  const VertexRows rows{4, {device, sums.terms}, {device, sums.weights}};
  Buffer<double> result = copy_in<double>(device, values, "the values");
  const size_t width = values.columns;
  // Not in place, where a missing value would leave an earlier one standing.
  Buffer<double> summed(device, sums.rows.size() * width);
  const Span<double> found = summed.span();
  interpolate(device, rows.view(), Borrowed<double>(device, terms, "the values").view(), width,
              found);
  const Buffer<Index> listed(device, sums.rows);
  const Span<const Index> slots = listed.view();
  const Span<double> all = result.span();
  for_each<size_t>(device, "interpolate", found.size(),
                   [=] DEVICE(size_t i) { all[slots[i / width] * width + i % width] = found[i]; });
  return publish(device, std::move(result), values.columns, values.scalar);
}

}  // namespace tetrefine::BACKEND
