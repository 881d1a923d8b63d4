#include "kernels/metric/size_sources.hpp"

#include "kernels/constraints/surface_edge.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The distance from a corner of a cell to the nearest fixed thing on the opposite face, among
/// those that `matter`.
template <class Matter>
DEVICE double clearance_of(const ConstraintsView& constraints, HalfFace base, const Point& point,
                           Matter matter) {
  const MeshView& mesh = constraints.mesh;
  const Simplex corners = mesh.vertices_of(base);
  double least = infinity;
  const auto consider = [&](const Point& offset, auto is_fixed) {
    if (length(offset) < least && matter(offset) && is_fixed()) least = length(offset);
  };
  NO_UNROLL
  for (int k = 0; k < 3; ++k) {
    const Index a = corners[k];
    const Index b = corners[(k + 1) % 3];
    consider(mesh.points[a] - point, [&] { return !constraints.may_go(a); });
    if (!constraints.may_be_on_surface(a, b)) continue;
    consider(offset_to_segment(mesh.points[a], mesh.points[b], point),
             [&] { return SurfaceEdge(constraints, cell_of(base), a, b).is_ridge(constraints); });
  }
  if (mesh.is_surface(base))
    consider(offset_to_triangle(mesh.triangle(corners), point), [] { return true; });
  return least;
}

/// Every vertex of a faceted surface is a corner, so those make do with fair cells.
DEVICE double size_for(const ConstraintsView& constraints, Index vertex, double clearance) {
  return (constraints.is_corner(vertex) ? 3 : 1.5) * clearance;
}

}  // namespace

bool SizeSources::add(const Buffer<SizeSource>& added) {
  if (added.empty()) return false;
  const Span<const SizeSource> kept = sources_.view();
  const Span<const SizeSource> more = added.view();
  sources_ = tabulate<SizeSource>(
      device_, "sources", kept.size() + more.size(),
      [=] DEVICE(Index i) { return i < kept.size() ? kept[i] : more[i - kept.size()]; });
  const Span<const SizeSource> all = sources_.view();
  least_ = reduce<Tally>(device_, "sources", all.size(), [=] DEVICE(Index i) {
             return Tally::of(all[i].size);
           }).min;
  tree_ = build_box_tree(device_, sequence(device_, all.size()),
                         [=] DEVICE(Index i) -> Box { return box_of(all[i].position); });
  return true;
}

Buffer<SizeSource> find_small_features(Device& device, const ConstraintsView& constraints,
                                       const MetricView& metric, double least) {
  Buffer<double> clearances = tabulate<double>(device, "features", metric.points.size(),
                                               [=] DEVICE(Index /*vertex*/) { return +infinity; });
  const Span<double> nearest = clearances.span();
  for_each(device, "features", 4 * metric.cells.size(), [=] DEVICE(HalfFace base) {
    const Index vertex = metric.cells[cell_of(base)].vertices.values[face_of(base)];
    if (constraints.may_go(vertex) || constraints.is_at_wedge(vertex)) return;
    const auto matters = [&](const Point& offset) {
      const double size = std::max(size_for(constraints, vertex, length(offset)), least);
      // With a margin, so that a feature is found only once.
      return metric.squared_length_at(vertex, (size / length(offset)) * offset) < 0.6;
    };
    atomic_min_length(nearest[vertex],
                      clearance_of(constraints, base, metric.points[vertex], matters));
  });
  const Buffer<Index> listed = select(device, "features", nearest.size(),
                                      [=] DEVICE(Index i) { return nearest[i] < infinity; });
  const Span<const Index> vertices = listed.view();
  return tabulate<SizeSource>(device, "features", vertices.size(), [=] DEVICE(Index i) {
    return SizeSource{metric.points[vertices[i]],
                      std::max(size_for(constraints, vertices[i], nearest[vertices[i]]), least)};
  });
}

Buffer<SizeSource> find_steep_places(Device& device, const MetricView& metric, double stretch) {
  const auto source_at = [=] DEVICE(Index vertex) -> SizeSource {
    return {metric.points[vertex], 1 / metric.scales[vertex]};
  };
  Buffer<Byte> flags = zeros<Byte>(device, metric.points.size());
  const Span<Byte> is_steep = flags.span();
  for_each(device, "features", metric.cells.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = metric.cells[cell].vertices;
    const Index finest = metric.densest_of(vertices);
    for (const Index other : vertices.values) {
      if (source_at(finest).is_too_steep_towards(metric.points[other], 1 / metric.scales[other]))
        atomic_store(is_steep[finest], 1);
    }
  });
  const Buffer<Index> listed = flagged_positions(device, is_steep);
  const Span<const Index> vertices = listed.view();
  return tabulate<SizeSource>(device, "features", vertices.size(), [=] DEVICE(Index i) {
    const SizeSource found = source_at(vertices[i]);
    return SizeSource{found.position, found.size / stretch};
  });
}

}  // namespace tetrefine::BACKEND
