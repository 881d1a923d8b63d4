#include "kernels/metric/hessian.hpp"

#include "kernels/mesh/part.hpp"
#include "kernels/query/vertex_stars.hpp"

namespace tetrefine::BACKEND {
namespace {

struct Stars {
  MeshView mesh;
  Span<const Index> cells;
  Span<const Index> offsets;

  /// Calls `visit(other vertex, gradient of its hat function x six volumes)` for the other corners
  /// of each cell at a vertex, and returns the sum of those volumes.
  template <class Visit>
  DEVICE double for_each_slope(Index vertex, Visit visit) const {
    double total = 0;
    for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
      const Simplex corners = mesh.cells[cells[i]].vertices;
      const Simplex base = face_vertices(corners, corners.find(vertex));
      const Point a = mesh.points[base[0]] - mesh.points[vertex];
      const Point b = mesh.points[base[1]] - mesh.points[vertex];
      const Point c = mesh.points[base[2]] - mesh.points[vertex];
      visit(base[0], cross(b, c));
      visit(base[1], cross(c, a));
      visit(base[2], cross(a, b));
      total += dot(a, cross(b, c));
    }
    return total;
  }
};

/// Over the cells or the neighbours of a vertex, which may be in several parts.
template <class Value>
struct StarSum {
  Value sum{};
  double weight = 0;

  [[nodiscard]] DEVICE Value mean() const { return (1 / weight) * sum; }
};

/// Positive on the boundary.
Buffer<double> flag_boundary(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  const SharedView shared = shared_vertices(mesh);
  Buffer<Byte> found = zeros<Byte>(mesh.device, view.points.size());
  const Span<Byte> flags = found.span();
  for_each(mesh.device, "hessian", 4 * view.cells.size(), [=] DEVICE(HalfFace face) {
    if (view.across(face) != no_index || shared.has(view.vertices_of(face))) return;
    for (int k = 0; k < 3; ++k) atomic_store(flags[view.vertices_of(face)[k]], 1);
  });
  Buffer<double> result = tabulate<double>(mesh.device, "hessian", flags.size(),
                                           [=] DEVICE(Index i) { return flags[i]; });
  combine_shared(mesh, result.span());
  return result;
}

}  // namespace

HessianRecovery::HessianRecovery(DeviceMesh& mesh, const Partition& neighbours)
    : mesh_(mesh),
      neighbours_(neighbours),
      stars_(cells_by_vertex(mesh)),
      on_boundary_(flag_boundary(mesh)) {}

Buffer<Tensor> HessianRecovery::operator()(const double* values, size_t stride) const {
  Device& device = mesh_.device;
  const Stars stars{mesh_.view(), stars_.items.view(), stars_.offsets.view()};
  const size_t count = mesh_.points.size();
  const bool are_floats =
      find_first(device, "hessian", count, [=] DEVICE(Index i) {
        return fabs(static_cast<float>(values[i * stride]) - values[i * stride]) > 0;
      }) == no_index;
  const double epsilon = are_floats ? 0x1p-23 : 0x1p-48;

  Buffer<StarSum<Point>> first =
      tabulate<StarSum<Point>>(device, "hessian", count, [=] DEVICE(Index vertex) {
        StarSum<Point> star;
        star.weight = stars.for_each_slope(vertex, [&](Index other, const Point& slope) {
          star.sum = star.sum + (values[other * stride] - values[vertex * stride]) * slope;
        });
        return star;
      });
  combine_shared(mesh_, first.span());
  const Span<const StarSum<Point>> gradients = first.view();
  Buffer<StarSum<Tensor>> second =
      tabulate<StarSum<Tensor>>(device, "hessian", count, [=] DEVICE(Index vertex) {
        Tensor sum{};
        double steepness = 0;
        double magnitude = 0;
        const double volume = stars.for_each_slope(vertex, [&](Index other, const Point& slope) {
          sum = sum + Tensor::outer(gradients[other].mean() - gradients[vertex].mean(), slope);
          steepness += length(slope);
          magnitude = std::max(magnitude, fabs(values[other * stride]));
        });
        const Tensor h = (1 / volume) * sum;
        const double size =
            largest_coordinate({h.xx, h.yy, h.zz}) + largest_coordinate({h.xy, h.yz, h.xz});
        const double noise = epsilon * magnitude * (steepness / volume) * (steepness / volume) / 4;
        const bool is_signal = size > noise && size < infinity;
        return StarSum<Tensor>{is_signal ? sum : Tensor{}, volume > 0 ? volume : 1};
      });
  combine_shared(mesh_, second.span());

  const Span<const StarSum<Tensor>> hessians = second.view();
  // A star at the boundary is one-sided, so there the neighbours inside know better.
  const Span<const double> on_boundary = on_boundary_.view();
  const Span<const Index> offsets = neighbours_.offsets.view();
  const Span<const Index> ends = neighbours_.items.view();
  Buffer<StarSum<Tensor>> third =
      tabulate<StarSum<Tensor>>(device, "hessian", count, [=] DEVICE(Index vertex) {
        StarSum<Tensor> inner;
        for (Index i = offsets[vertex]; on_boundary[vertex] != 0 && i < offsets[vertex + 1]; ++i) {
          if (on_boundary[ends[i]] == 0)
            inner = {inner.sum + hessians[ends[i]].mean(), inner.weight + 1};
        }
        return inner;
      });
  combine_shared(mesh_, third.span());
  const Span<const StarSum<Tensor>> inside = third.view();
  return tabulate<Tensor>(device, "hessian", count, [=] DEVICE(Index vertex) {
    return (inside[vertex].weight > 0 ? inside[vertex] : hessians[vertex]).mean();
  });
}

}  // namespace tetrefine::BACKEND
