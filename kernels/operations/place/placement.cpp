#include "kernels/operations/place/placement.hpp"

#include "kernels/operations/insert/rank.hpp"
#include "kernels/operations/insert/unused_vertices.hpp"
#include "kernels/operations/place/separation.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

Buffer<Origin> origins_in_cells(Device& device, const MeshView& mesh, const Tolerances& tolerances,
                                Span<const Index> homes, Span<const Index> firsts) {
  return tabulate<Origin>(device, "origins", firsts.size() - 1, [=] DEVICE(Index run) {
    return origin_in(mesh, tolerances, homes[firsts[run]]);
  });
}

/// Starts each point as a free one, and returns those that may be near a surface: a point that is
/// well inside its cell cannot be.
Buffer<Index> start_in_cells(Device& device, const MeshView& mesh, Span<const Point> given,
                             Span<const Index> homes, PlacedPoints& placed) {
  const PlacedPointsView points = placed.view();
  return select(device, "start points", placed.size(), [=] DEVICE(Index i) {
    prefetch(&given[points.ids[std::min<size_t>(i + 8, given.size() - 1)]]);
    const Point point = given[points.ids[i]];
    points.positions[i] = point;
    PointState state{homes[i], Stage::free, 0};
    if (state.place != no_index) {
      const Tetrahedron tet = mesh.tetrahedron(Simplex(points.origin(i).carrier));
      state.rank = rank_if_well_inside(tet, point, points.snap_distance(i));
    }
    points.states[i] = state;
    return state.rank == 0;
  });
}

PlacedPoints place_in_cells(DeviceMesh& mesh, const QueryPoints& query, Span<const Point> points) {
  Device& device = mesh.device;
  const size_t count = points.size();
  const MeshView view = mesh.view();
  PlacedPoints placed{
      .positions = {device, count}, .states = {device, count}, .tolerances = query.tolerances()};
  Buffer<Index> homes = locate_points(mesh, query.bounds(), points);
  // In these bits `no_index` is still beyond every cell, and it is not the key that is dropped.
  Runs by_cell = group_into_runs(device, homes, sequence(device, count), view.cells.size() + 1);
  placed.ids = std::move(by_cell.items);
  placed.point_to_origin = std::move(by_cell.item_to_run);
  placed.origins =
      origins_in_cells(device, view, placed.tolerances, homes.view(), by_cell.offsets.view());
  placed.doubtful = start_in_cells(device, view, points, homes.view(), placed);
  return placed;
}

PlacedPoints place_and_snap(DeviceMesh& mesh, const QueryPoints& query, Span<const Point> points) {
  PlacedPoints placed = place_in_cells(mesh, query, points);
  if (placed.doubtful.empty()) return placed;

  Device& device = mesh.device;
  const Span<const Index> near = placed.doubtful.view();
  const auto shared = static_cast<Index>(placed.origins.size());
  placed.origins.resize(shared + near.size());
  const Device::Phase snapping(device, "snap");
  const BoxTree tree = build_surface_tree(device, mesh.view());
  const PlacedPointsView state = placed.view();
  const Snapper snapper{mesh.view(), tree.view, state};
  Buffer<Point> given_positions(device, near.size());
  Buffer<Index> given_homes(device, near.size());
  const Span<Point> given = given_positions.span();
  const Span<Index> homes = given_homes.span();
  for_each(device, "first holders", near.size(), [=] DEVICE(Index k) {
    const Index i = near[k];
    given[k] = state.positions[i];
    homes[k] = state.states[i].place = first_holder(snapper.mesh, state.states[i].place, given[k]);
    state.origins[shared + k] = origin_in(snapper.mesh, state.tolerances, homes[k]);
    state.point_to_origin[i] = shared + k;
  });
  const Buffer<Index> listed = select(device, "near surfaces", near.size(), [=] DEVICE(Index k) {
    if (snapper.may_be_near_surface(near[k])) return true;
    snapper.merge_with_corner(near[k], given[k]);
    return false;
  });
  const Span<const Index> by_surface = listed.view();
  for_each(device, "snap", by_surface.size(),
           [=] DEVICE(Index k) { snapper.snap(near[by_surface[k]]); });
  if (!placed.tolerances.is_given()) keep_apart(device, snapper, {near, given, homes});
  // A point that has moved must be one that the mesh's own scale can hold.
  scale_points(device, state.positions, 1 / mesh.magnification);
  scale_points(device, state.positions, mesh.magnification);
  return placed;
}

/// The given points, with each that has a match put at that vertex.
Buffer<Point> moved_to_matches(DeviceMesh& mesh, Span<const Point> given,
                               Span<const Index> matches) {
  const Span<const Point> vertices = mesh.points.view();
  return tabulate<Point>(mesh.device, "unused vertices", given.size(), [=] DEVICE(Index k) {
    return matches[k] == no_index ? given[k] : vertices[matches[k]];
  });
}

}  // namespace

PlacedPoints place_points(DeviceMesh& mesh, const QueryPoints& query) {
  PlacedPoints placed = place_and_snap(mesh, query, query.view());
  if (!query.has_unused_vertices()) return placed;

  // Matching needs each point's snap distance, which is known only once it is placed.
  Device& device = mesh.device;
  Buffer<Index> matches = match_unused(mesh, query.unused_vertices(device), query.view(), placed);
  if (matches.empty()) return placed;
  placed = {.tolerances = query.tolerances()};
  placed = place_and_snap(mesh, query, moved_to_matches(mesh, query.view(), matches.view()).view());
  placed.unused = {std::move(matches), all_ones<Index>(device, mesh.points.size())};
  return placed;
}

}  // namespace tetrefine::BACKEND
