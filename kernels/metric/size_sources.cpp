#include "kernels/metric/size_sources.hpp"

#include "kernels/constraints/surface_edge.hpp"
#include "kernels/surface/misfit.hpp"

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
  sources_ = concatenated(device_, sources_.view(), added.view());
  const Span<const SizeSource> all = sources_.view();
  least_ = reduce<Tally>(device_, "sources", all.size(), [=] DEVICE(Index i) {
             return Tally::of(all[i].size);
           }).min;
  tree_ = build_box_tree(device_, sequence(device_, all.size()), [=] DEVICE(Index i) -> Box {
    const Point reach{all[i].radius, all[i].radius, all[i].radius};
    return {all[i].position - reach, all[i].position + reach};
  });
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
    // A cut is held only for now.
    for (const Index corner : metric.cells[cell_of(base)].vertices.values) {
      if (constraints.is_shared(corner)) return;
    }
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

Buffer<SizeSource> find_tight_bends(DeviceMesh& mesh, const MetricView& metric, double least) {
  const double tolerance = mesh.lining ? mesh.lining->surface->tolerance() : infinity;
  if (tolerance == infinity) return {};
  const LiningView lining = mesh.lining.value().view();
  const Buffer<double> measured = measure_gaps(mesh);
  const Span<const double> gaps = measured.view();
  const auto source_for = [=] DEVICE(Index i) -> SizeSource {
    if (!(4 * gaps[i] > tolerance)) return {};
    const Simplex v = lining[i].with(2, lining[i][vertex_count_of(lining[i]) - 1]);
    const int side = longest_edge(
        {metric.points[v[0]], metric.points[v[1]], metric.points[v[2]], metric.points[v[2]]}, 7);
    const Index a = v[edge_corner(side, 0)];
    const Index b = v[edge_corner(side, 1)];
    const double edge = distance(metric.points[a], metric.points[b]);
    // A gap grows with the square of the length. A long facet is looked at again once it is split.
    const double allowed = std::max(sqrt(tolerance / gaps[i]), 0.6);
    const double size = std::max(allowed * edge / 1.5, std::max(least, 2 * tolerance));
    // With a margin, so that a place is found only once.
    if (metric.length(a, b) * size / edge > (gaps[i] > tolerance ? 0.95 : 0.7)) return {};
    return {(1.0 / 3) * (metric.points[v[0]] + metric.points[v[1]] + metric.points[v[2]]), size,
            0.7 * edge};
  };
  const Buffer<Index> listed = select(mesh.device, "features", gaps.size(),
                                      [=] DEVICE(Index i) { return source_for(i).size > 0; });
  const Span<const Index> tight = listed.view();
  return tabulate<SizeSource>(mesh.device, "features", tight.size(),
                              [=] DEVICE(Index k) { return source_for(tight[k]); });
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
