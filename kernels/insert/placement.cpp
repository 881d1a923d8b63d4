#include "kernels/insert/placement.hpp"

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/projection.hpp"
#include "kernels/insert/choose_split.hpp"
#include "kernels/insert/rank.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/search/locate.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A vertex within `limit` of the point, or `no_index`: a corner of its cell, or where bodies
/// touch, of the other body's surface.
DEVICE Index vertex_within(const MeshView& mesh, const BoxTreeView& surfaces, Index cell,
                           const Point& point, double limit) {
  const auto corner_of = [&](Index holder, Corners corners) {
    const Simplex vertices = mesh.cells[holder].vertices;
    const int corner = corner_within(mesh.tetrahedron(vertices), corners, point, limit);
    return corner < 0 ? no_index : vertices[corner];
  };
  Index found = cell == no_index ? no_index : corner_of(cell, all_corners);
  if (found != no_index) return found;
  surfaces.search(point, limit * limit, [&](HalfFace face) {
    found = corner_of(cell_of(face), corners_of_face(face_of(face)));
    return found == no_index;
  });
  return found;
}

DEVICE void move_onto(const MeshView& mesh, const PlacedPointsView& points, Index i,
                      HalfFace face) {
  const Point given = points.positions[i];
  Simplex carrier = mesh.vertices_of(face);
  const Triangle triangle = mesh.triangle(carrier);
  Point moved = project_onto_triangle(triangle, given);
  Stage stage = Stage::surface_triangle;
  const NearestSide side(triangle, moved);
  if (length(side.offset) <= points.snap_distance(i)) {
    carrier = edge_between(carrier[side.side], carrier[(side.side + 1) % 3]);
    moved = project_onto_segment(mesh.points[carrier[0]], mesh.points[carrier[1]], given);
    stage = Stage::surface_edge;
  }
  if (distance(given, moved) > points.tolerances.rounding()) points.positions[i] = moved;
  points.origin(i).carrier = carrier;
  points.states[i] = {cell_of(face), stage, static_cast<Byte>(face_of(face))};
}

DEVICE void snap_point(const MeshView& mesh, const BoxTreeView& surfaces,
                       const PlacedPointsView& points, Index i) {
  const Point given = points.positions[i];
  const bool is_inside = points.states[i].place != no_index;
  const Tolerances& tolerances = points.tolerances;
  // Most points outside are only just so, and a search with a limit is much the quicker.
  Nearest nearest = nearest_surface(
      mesh, surfaces, given, is_inside ? points.snap_distance(i) : tolerances.largest_snap());
  if (!is_inside) {
    if (nearest.item == no_index) nearest = nearest_surface(mesh, surfaces, given, infinity);
    points.origin(i).cell_size = longest_edge_length(mesh.tetrahedron(cell_of(nearest.item)));
    if (sqrt(nearest.squared_distance) > points.snap_distance(i)) {
      const Triangle triangle = mesh.triangle(mesh.vertices_of(nearest.item));
      points.positions[i] = project_onto_triangle(triangle, given);
      points.states[i] = PointState::done(no_index, PointStatus::outside);
      return;
    }
  }
  if (nearest.item == no_index) return;
  // A vertex that is as near as the surface comes first.
  const Index vertex = vertex_within(mesh, surfaces, points.states[i].place, given,
                                     sqrt(nearest.squared_distance) + tolerances.rounding());
  if (vertex == no_index) return move_onto(mesh, points, i, nearest.item);
  points.states[i] = PointState::done(vertex, PointStatus::merged);
}

Buffer<Origin> origins_in_cells(Device& device, const MeshView& mesh, Span<const Index> homes,
                                Span<const Index> firsts) {
  return tabulate<Origin>(device, "origins", firsts.size() - 1, [=] DEVICE(Index run) {
    const Index home = homes[firsts[run]];
    if (home == no_index) return Origin{};
    return Origin{mesh.cells[home].vertices, longest_edge_length(mesh.tetrahedron(home))};
  });
}

/// Starts each point as a free one, and returns those that may be near a surface: a point that is
/// well inside its cell cannot be.
Buffer<Index> start_in_cells(Device& device, const MeshView& mesh, Span<const Point> given,
                             Span<const Index> homes, PlacedPoints& placed) {
  const Span<const Index> to_given = placed.given.view();
  const PlacedPointsView points = placed.view();
  return select(device, "start points", placed.size(), [=] DEVICE(Index i) {
    const Point point = given[to_given[i]];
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

PlacedPoints place_in_cells(DeviceMesh& mesh, const QueryPoints& query) {
  Device& device = mesh.device;
  const Span<const Point> points = query.view();
  const size_t count = points.size();
  const MeshView view = mesh.view();
  PlacedPoints placed{
      .positions = {device, count}, .states = {device, count}, .tolerances = query.tolerances()};
  Buffer<Index> homes = locate_points(mesh, query.bounds(), points);
  // In these bits `no_index` is still beyond every cell, and it is not the key that is dropped.
  Runs by_cell = group_into_runs(device, homes, sequence(device, count), view.cells.size() + 1);
  placed.given = std::move(by_cell.items);
  placed.point_to_origin = std::move(by_cell.item_to_run);
  placed.origins = origins_in_cells(device, view, homes.view(), by_cell.offsets.view());
  placed.doubtful = start_in_cells(device, view, points, homes.view(), placed);
  return placed;
}

}  // namespace

PlacedPoints place_points(DeviceMesh& mesh, const QueryPoints& query) {
  PlacedPoints placed = place_in_cells(mesh, query);
  if (placed.doubtful.empty()) return placed;

  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const auto shared = static_cast<Index>(placed.origins.size());
  placed.origins.resize(shared + placed.doubtful.size());
  const Device::Phase snapping(device, "snap");
  const BoxTree tree = build_surface_tree(device, view);
  const BoxTreeView surfaces = tree.view;
  const Span<const Index> near = placed.doubtful.view();
  const PlacedPointsView state = placed.view();
  for_each(device, "snap", near.size(), [=] DEVICE(Index k) {
    state.origins[shared + k] = state.origin(near[k]);
    state.point_to_origin[near[k]] = shared + k;
    snap_point(view, surfaces, state, near[k]);
  });
  // A point that has moved must be one that the mesh's own scale can hold.
  scale_points(device, state.positions, 1 / mesh.magnification);
  scale_points(device, state.positions, mesh.magnification);
  return placed;
}

}  // namespace tetrefine::BACKEND
