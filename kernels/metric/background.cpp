#include "kernels/metric/background.hpp"

#include "kernels/check/connections.hpp"
#include "kernels/constraints/constraints.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/search/mesh_trees.hpp"
#include "kernels/search/simplex_tree.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A point just beside a place on a surface, which tells the side of a crack or an interface.
DEVICE Point inside_of(const MeshView& mesh, const Place& place) {
  if (!place.is_on_surface) return place.position;
  return place.position + 0x1p-8 * (centroid(mesh.tetrahedron(place.cell)) - place.position);
}

/// Goes towards a point as far as the boundary allows, and returns whether it got there. Rounding
/// may leave the point just outside of the cell, which does the weights no harm.
DEVICE bool approach(const MeshView& mesh, const Point& point, Index& index) {
  constexpr int longest_walk = 256;
  for (int steps = 0; steps < longest_walk; ++steps) {
    const Cell cell = mesh.cells[index];
    const Sides sides(mesh.tetrahedron(cell.vertices), point);
    bool is_inside = true;
    double deepest = -sides.error();
    HalfFace exit = no_index;
    UNROLL
    for (int face = 0; face < 4; ++face) {
      is_inside = is_inside && sides.values[face] >= -sides.error();
      if (sides.values[face] < deepest && cell.neighbours[face] != no_index) {
        deepest = sides.values[face];
        exit = cell.neighbours[face];
      }
    }
    if (exit == no_index) return is_inside;
    index = cell_of(exit);
  }
  return false;
}

/// A place on a surface takes nothing from the corners that are off it.
DEVICE Four<double> weights_in(const Tetrahedron& tet, const Place& place,
                               const Flatness& flatness) {
  LastAttempt attempt;
  Four<double> weights = barycentric(attempt, tet, place.position);
  const double six_volumes = estimate_orientation(tet).value;
  const int heaviest =
      weights.find(std::max(std::max(weights[0], weights[1]), std::max(weights[2], weights[3])));
  double total = 0;
  for (int k = 0; k < 4; ++k) {
    bool counts = weights[k] > 0;
    if (counts && place.is_on_surface && k != heaviest) {
      const Point across = normal(face_of(tet, k));
      counts = weights[k] * six_volumes >
               flatness.tolerance(across, six_volumes / length(across)) * length(across);
    }
    if (!counts) weights.set(k, 0);
    total += weights[k];
  }
  return {weights[0] / total, weights[1] / total, weights[2] / total, weights[3] / total};
}

Buffer<Index> first_cells_of_vertices(DeviceMesh& mesh) {
  Buffer<Index> result = all_ones<Index>(mesh.device, mesh.points.size());
  const Span<Index> firsts = result.span();
  const Span<const Cell> cells = mesh.cells.view();
  for_each(mesh.device, "background", cells.size(), [=] DEVICE(Index cell) {
    for (const Index vertex : cells[cell].vertices.values) atomic_min(firsts[vertex], cell);
  });
  return result;
}

VertexRows rows_in_place(Device& device, size_t count) {
  return {4,
          tabulate<Index>(device, "background", 4 * count,
                          [=] DEVICE(Index i) { return i % 4 == 0 ? i / 4 : no_index; }),
          tabulate<double>(device, "background", 4 * count,
                           [=] DEVICE(Index i) { return i % 4 == 0 ? 1.0 : 0.0; })};
}

Buffer<Index> walk_to_places(Device& device, const MeshView& mesh, const MeshView& start,
                             Span<const Index> known, Span<const Place> places, Span<Index> cells) {
  return select(device, "locate", places.size(), [=] DEVICE(Index i) {
    Index cell = known[places[i].vertex];
    const bool is_found = approach(start, inside_of(mesh, places[i]), cell);
    cells[i] = cell;
    return !is_found;
  });
}

void take_nearest_cells(Device& device, const MeshView& mesh, const MeshView& start,
                        const BoxTreeView& tree, Span<const Index> pieces, Span<const Place> places,
                        Span<const Index> lost, Span<Index> cells) {
  for_each(device, "locate", lost.size(), [=] DEVICE(Index k) {
    const Point point = inside_of(mesh, places[lost[k]]);
    Index& found = cells[lost[k]];
    const auto squared_distance_to = [&](Index cell) {
      if (pieces[cell] != pieces[found]) return +infinity;
      return squared_distance_to_simplex(start.points, start.cells[cell].vertices, point);
    };
    found = tree.nearest(point, infinity, squared_distance_to).item;
  });
}

}  // namespace

Background::Background(DeviceMesh& mesh)
    : mesh_(mesh),
      start_(settled_copy(mesh)),
      flatness_(flatness_of(mesh)),
      cells_(first_cells_of_vertices(mesh)) {
  mesh.journal->vertex_changes.push_back(
      {.rows = rows_in_place(mesh.device, mesh.points.size()), .replaces_all = true});
}

void Background::search_tree(Span<const Place> places, Span<const Index> lost, Span<Index> cells) {
  Device& device = mesh_.device;
  if (!tree_) {
    pieces_ = find_pieces(device, start_.cells.view());
    tree_ = build_cell_tree(device, start_.view(), sequence(device, start_.cells.size()));
  }
  take_nearest_cells(device, mesh_.view(), start_.view(), tree_->view, pieces_.view(), places, lost,
                     cells);
}

Anchors Background::locate(Span<const Place> places) {
  Device& device = mesh_.device;
  const size_t count = places.size();
  Anchors anchors{{device, count}, {4, {device, 4 * count}, {device, 4 * count}}};
  const Span<Index> cells = anchors.cells.span();
  const MeshView start = start_.view();
  const Buffer<Index> lost =
      walk_to_places(device, mesh_.view(), start, cells_.view(), places, cells);
  if (!lost.empty()) search_tree(places, lost.view(), cells);

  const Span<Index> sources = anchors.rows.sources.span();
  const Span<double> weights = anchors.rows.weights.span();
  const Flatness flatness = flatness_;
  for_each(device, "locate", count, [=] DEVICE(Index i) {
    const Place place = places[i];
    if (place.is_on_surface) approach(start, place.position, cells[i]);
    const Simplex corners = start.cells[cells[i]].vertices;
    const Four<double> its = weights_in(start.tetrahedron(corners), place, flatness);
    for (int k = 0; k < 4; ++k) {
      sources[4 * size_t{i} + k] = corners[k];
      weights[4 * size_t{i} + k] = its[k];
    }
  });
  return anchors;
}

VertexChange Background::change(Buffer<Index> vertices, Anchors anchors, size_t appended) {
  const size_t count = mesh_.points.size() + appended;
  mesh_.reserve_with_slack(count, mesh_.cells.size());
  cells_.reserve(mesh_.points.capacity());
  cells_.resize(count);
  VertexRows& all = mesh_.journal->vertex_changes.back().rows;
  all.sources.reserve(4 * mesh_.points.capacity());
  all.weights.reserve(4 * mesh_.points.capacity());
  scatter(mesh_.device, anchors.cells.view(), vertices.view(), cells_.span());
  Resampling values{start_.vertex_attributes.interpolated(anchors.rows), start_.points.size(),
                    appended};
  return {.rows = std::move(anchors.rows),
          .moved = std::move(vertices),
          .resampling = std::move(values)};
}

}  // namespace tetrefine::BACKEND
