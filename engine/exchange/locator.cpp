// The cells that a rank once had, for the vertices of all ranks to take their values from.

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/exchange/exchange.hpp"
#include "kernels/geometry/face_nearby.hpp"
#include "kernels/geometry/signs.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A point that is on a face but for rounding takes nothing from the corner off it.
DEVICE Four<double> weights_in(const Tetrahedron& tet, const Point& point, bool is_inside) {
  const FaceNearby nearest = nearest_face_of(tet, point);
  const double rounding = 0x1p-44 * largest_coordinate(point);
  LastAttempt attempt;
  if (is_inside && nearest.squared_distance() > rounding * rounding)
    return barycentric(attempt, tet, point);
  return weights_of_nearest(tet, nearest.face, point);
}

class ResidentLocator final : public detail::Locator {
 public:
  ResidentLocator(DeviceMesh& mesh, const std::vector<std::int64_t>& bodies)
      : device_(mesh.device),
        points_(mesh.points.clone()),
        cells_(mesh.cells.clone()),
        bodies_(device_, bodies),
        tree_(build_cell_tree(device_, view(), sequence(device_, cells_.size()))) {
    if (!cells_.empty()) add_slabs_to_cell_tree(device_, view(), tree_);
  }

  [[nodiscard]] std::array<Point, 2> bounds() const override {
    const Box root = cells_.empty() ? Box() : tree_.boxes.read(tree_.boxes.size() - 1);
    return {root.low, root.high};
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
          return is_in_body(cell)
                     ? nearest_face_of(mesh.tetrahedron(cell), point).squared_distance()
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

std::unique_ptr<detail::Locator> make_locator(DeviceMesh& mesh,
                                              const std::vector<std::int64_t>& bodies) {
  return std::make_unique<ResidentLocator>(mesh, bodies);
}

Matrix with_sums(Device& device, const MatrixView& values, const detail::WeightedSums& sums,
                 const MatrixView& terms) {
  const VertexRows rows{4, {device, sums.terms}, {device, sums.weights}};
  Buffer<double> result = copy_in<double>(device, values, "the values");
  const size_t width = values.columns;
  // Not in place, where a missing value would leave an earlier one standing.
  Buffer<double> summed(device, sums.rows.size() * width);
  interpolate(device, rows.view(), Borrowed<double>(device, terms, "the values").view(), width,
              summed.span());
  scatter_rows(device, summed.view(), width, Buffer(device, sums.rows).view(), result.span());
  return publish(device, std::move(result), values.columns, values.scalar);
}

}  // namespace tetrefine::BACKEND
