#include "kernels/operations/place/query_points.hpp"

#include "kernels/parallel/reduce.hpp"

namespace tetrefine::BACKEND {
namespace {

struct UsedVertices {
  Box bounds;
  size_t count = 0;

  DEVICE void add(const UsedVertices& other) {
    bounds.add(other.bounds);
    count += other.count;
  }
};

/// Sets the flags of the cells' corners, and measures those.
UsedVertices find_used(DeviceMesh& mesh, Span<Byte> is_used) {
  const Span<const Cell> cells = mesh.cells.view();
  const Span<const Point> points = mesh.points.view();
  for_each(mesh.device, "bounds", cells.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = cells[cell].vertices;
    for (const Index vertex : vertices.values) {
      // Reading first keeps threads from taking a line of the cache from each other.
      if (atomic_load(is_used[vertex]) == 0) atomic_store(is_used[vertex], 1);
    }
  });
  return reduce<UsedVertices>(mesh.device, "bounds", points.size(), [=] DEVICE(Index vertex) {
    return is_used[vertex] != 0 ? UsedVertices{box_of(points[vertex]), 1} : UsedVertices{};
  });
}

double reach_of(const Box& box) {
  return std::max(largest_coordinate(box.low), largest_coordinate(box.high));
}

double reach_of(Device& device, Span<const Point> points) {
  return reduce<Tally>(device, "bounds", points.size(),
                       [=] DEVICE(Index i) { return Tally::of(largest_coordinate(points[i])); })
      .max;
}

/// As near to bringing the mesh to size 1 as leaves all else in range.
double magnification_for(DeviceMesh& mesh, const Box& bounds, Span<const Point> points) {
  if (reach_of(bounds) > 0x1p-100) return 1;
  const double farthest =
      std::max(reach_of(mesh.device, mesh.points.view()), reach_of(mesh.device, points));
  return std::ldexp(
      1.0,
      std::clamp(std::min(-std::ilogb(reach_of(bounds)), 190 - std::ilogb(farthest)), 0, 1000));
}

}  // namespace

QueryPoints::QueryPoints(DeviceMesh& mesh, Span<const Point> given,
                         std::optional<double> snap_distance)
    : is_used_(zeros<Byte>(mesh.device, mesh.points.size())), points_(given) {
  const UsedVertices used = find_used(mesh, is_used_.span());
  has_unused_vertices_ = used.count < mesh.points.size();
  bounds_ = used.bounds;
  const double factor = magnification_for(mesh, bounds_, given);
  if (factor != 1) {
    copy_ = copy_of(mesh.device, given);
    points_ = copy_.view();
    scale_points(mesh.device, copy_.span(), factor);
    scale_points(mesh.device, mesh.points.span(), factor);
    mesh.magnification = factor;
    bounds_ = {factor * bounds_.low, factor * bounds_.high};
    if (snap_distance) snap_distance = std::min(factor * *snap_distance, 1e100);
  }
  tolerances_.emplace(mesh.peers && factor == 1 ? bounding_box(mesh) : bounds_, factor * 0x1p-1074,
                      mesh.coordinate_epsilon, snap_distance);
}

Buffer<Index> QueryPoints::unused_vertices(Device& device) const {
  const Span<const Byte> is_used = is_used_.view();
  return select(device, "unused vertices", is_used.size(),
                [=] DEVICE(Index vertex) { return is_used[vertex] == 0; });
}

}  // namespace tetrefine::BACKEND
