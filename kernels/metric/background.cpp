#include "kernels/metric/background.hpp"

#include "kernels/check/connections.hpp"
#include "kernels/constraints/constraints.hpp"
#include "kernels/fields/remap.hpp"
#include "kernels/geometry/face_nearby.hpp"
#include "kernels/mesh/copy.hpp"
#include "kernels/search/locate.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A point just beside a place on a surface, which tells the side of a crack or an interface.
DEVICE Point inside_of(const MeshView& mesh, const Place& place) {
  if (!place.is_on_surface) return place.position;
  return place.position + 0x1p-8 * (centroid(mesh.tetrahedron(place.cell)) - place.position);
}

/// Goes towards a point as far as the boundary allows, and returns whether it got there.
DEVICE OUT_OF_LINE bool approach(const MeshView& mesh, Point point, Index& index) {
  constexpr int longest_walk = 256;
  LastAttempt attempt;
  for (int steps = 0; steps < longest_walk; ++steps) {
    const Cell cell = mesh.cells[index];
    const WalkStep step = step_towards(attempt, cell, mesh.tetrahedron(cell.vertices), -1, point);
    if (step.exit == no_index) return step.is_inside;
    index = cell_of(step.exit);
  }
  return false;
}

/// The weights of the nearest point of a cell's surface, and of one of its edges if that is near
/// too.
DEVICE OUT_OF_LINE Four<double> weights_on_face(Tetrahedron tet, int face, Point point,
                                                double tolerance) {
  const Triangle t = face_of(tet, face);
  const NearestSide nearest(t, point);
  const double to_side = length(nearest.offset);
  if (to_side > tolerance && to_side > length(offset_to_triangle(t, point))) {
    // The cell itself may be too flat to tell where on the face the point is.
    const Point apex = t.a - (longest_edge_length(tet) / length(normal(t))) * normal(t);
    LastAttempt attempt;
    return barycentric(attempt, tet.with(face, apex), point).with(face, 0);
  }
  const int from = face_corner(face, nearest.side);
  const int to = face_corner(face, (nearest.side + 1) % 3);
  const double along = fraction_along(tet[from], tet[to], point);
  return Four<double>{}.with(from, 1 - along).with(to, along);
}

/// A place in terms of one cell. On a surface it takes nothing from the corners that are off it.
struct Weighing {
  Four<double> weights;
  /// Whether the cell holds the place, but for rounding.
  bool is_near = true;

  DEVICE Weighing(const Tetrahedron& tet, const Place& place, const Flatness& flatness) {
    LastAttempt attempt;
    weights = barycentric(attempt, tet, place.position);
    const bool is_inside = weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 && weights[3] >= 0;
    if (is_inside && (!place.is_on_surface || weights.contains(1))) return;
    const auto [face, offset] = nearest_face_of(tet, place.position);
    const double tolerance = flatness.tolerance(offset, longest_edge_length(tet));
    is_near = is_inside || length(offset) <= tolerance;
    if (is_inside && length(offset) > tolerance) return;
    weights = weights_on_face(tet, face, place.position, flatness.least);
    double total = 0;
    for (double& weight : weights.values) total += weight = weight > 0 ? weight : 0;
    for (double& weight : weights.values) weight /= total;
  }
};

/// Finds the anchors of some places.
struct AnchorSearch {
  MeshView mesh;
  MeshView start;
  Flatness flatness;
  Span<Index> cells;
  Span<Index> sources;
  Span<double> weights;
  /// Then a place may be well outside.
  bool is_curved;

  /// Anchors place `i` in its cell so far. Returns whether that holds it.
  DEVICE OUT_OF_LINE bool anchor(const Place& place, Index i) const {
    const Simplex corners = start.cells[cells[i]].vertices;
    const Weighing found(start.tetrahedron(corners), place, flatness);
    for (int k = 0; k < 4; ++k) {
      sources[4 * size_t{i} + k] = corners[k];
      weights[4 * size_t{i} + k] = found.weights[k];
    }
    return found.is_near;
  }

  /// From a cell that holds the point beside the place.
  [[nodiscard]] DEVICE bool anchor_nearby(const Place& place, Index i) const {
    if (anchor(place, i)) return true;
    approach(start, place.position, cells[i]);
    return anchor(place, i);
  }

  [[nodiscard]] DEVICE bool walk_from(Index cell, const Place& place, Index i) const {
    cells[i] = cell;
    return approach(start, inside_of(mesh, place), cells[i]) && anchor_nearby(place, i);
  }

  template <class IsEligible>
  DEVICE void search(const BoxTreeView& tree, const Place& place, Index i,
                     IsEligible is_eligible) const {
    NO_UNROLL
    for (int tries = is_curved ? 1 : 0; tries < 2; ++tries) {
      const Point point = tries == 0 ? inside_of(mesh, place) : place.position;
      const auto squared_distance_to = [&](Index cell) {
        if (!is_eligible(cell)) return +infinity;
        if (contains(start.tetrahedron(cell), point)) return 0.0;
        return nearest_face_of(start.tetrahedron(cell), point).squared_distance();
      };
      const double reach = longest_edge_length(mesh.tetrahedron(place.cell));
      const Nearest nearest =
          tree.nearest(point, is_curved ? infinity : 0x1p-12 * reach * reach, squared_distance_to);
      if (nearest.item != no_index) cells[i] = nearest.item;
      if (anchor_nearby(place, i)) return;
    }
  }
};

Buffer<Index> first_cells_of_vertices(DeviceMesh& mesh) {
  Buffer<Index> result = all_ones<Index>(mesh.device, mesh.points.size());
  const Span<Index> firsts = result.span();
  const Span<const Cell> cells = mesh.cells.view();
  for_each(mesh.device, "background", cells.size(), [=] DEVICE(Index cell) {
    for (const Index vertex : cells[cell].vertices.values) atomic_min(firsts[vertex], cell);
  });
  return result;
}

Anchors room_for_anchors(Device& device, size_t count) {
  Anchors anchors{{device, count}};
  anchors.rows.width = 4;
  anchors.rows.sources = {device, 4 * count};
  anchors.rows.weights = {device, 4 * count};
  return anchors;
}

AnchorSearch search_for(Anchors& anchors, DeviceMesh& mesh, DeviceMesh& start, Flatness flatness) {
  return {mesh.view(),
          start.view(),
          flatness,
          anchors.cells.span(),
          anchors.rows.sources.span(),
          anchors.rows.weights.span(),
          mesh.lining.has_value()};
}

Buffer<Index> pieces_of_ancestors(DeviceMesh& mesh) {
  Buffer<Index> found = find_pieces(mesh.device, mesh.cells.view());
  const Span<const Index> pieces = found.view();
  const Span<const Index> ancestors = mesh.starting_cells();
  if (ancestors.empty()) return found;
  const auto last = reduce<Tally>(mesh.device, "background", ancestors.size(),
                                  [=] DEVICE(Index cell) { return Tally::of(ancestors[cell]); });
  Buffer<Index> result(mesh.device, static_cast<size_t>(last.max) + 1);
  const Span<Index> table = result.span();
  for_each(mesh.device, "background", pieces.size(),
           [=] DEVICE(Index cell) { atomic_store(table[ancestors[cell]], pieces[cell]); });
  return result;
}

}  // namespace

Background::Background(DeviceMesh& mesh)
    : mesh_(mesh),
      start_(std::make_shared<DeviceMesh>(copy_of(mesh))),
      flatness_(flatness_of(mesh)),
      cells_(first_cells_of_vertices(mesh)) {}

CellShapes Background::shapes() const {
  CellShapes result = shapes_in(*start_);
  result.owner = start_;
  return result;
}

Anchors Background::locate(Span<const Place> places) {
  Device& device = mesh_.device;
  const size_t count = places.size();
  Anchors anchors = room_for_anchors(device, count);
  const AnchorSearch search = search_for(anchors, mesh_, *start_, flatness_);
  const Span<const Index> known = cells_.view();
  const Buffer<Index> listed = select(device, "locate", count, [=] DEVICE(Index i) {
    return !search.walk_from(known[places[i].vertex], places[i], i);
  });
  if (listed.empty()) return anchors;

  if (!tree_) {
    pieces_ = pieces_of_ancestors(*start_);
    tree_ = build_cell_tree(device, start_->view(), sequence(device, start_->cells.size()));
  }
  const BoxTreeView tree = tree_->view;
  const Span<const Index> pieces = pieces_.view();
  const Span<const Index> ancestors = mesh_.starting_cells();
  const Span<const Index> old_ancestors = start_->starting_cells();
  const Span<const Index> lost = listed.view();
  for_each(device, "locate", lost.size(), [=] DEVICE(Index k) {
    const Place place = places[lost[k]];
    // Bodies may touch or overlap.
    search.search(tree, place, lost[k], [&](Index cell) {
      return pieces[old_ancestors.empty() ? cell : old_ancestors[cell]] ==
             pieces[ancestors[place.cell]];
    });
  });
  return anchors;
}

Anchors Background::locate_vertices() {
  Anchors anchors = room_for_anchors(mesh_.device, cells_.size());
  const AnchorSearch search = search_for(anchors, mesh_, *start_, flatness_);
  const Span<const Index> known = cells_.view();
  for_each(mesh_.device, "locate", known.size(), [=] DEVICE(Index vertex) {
    search.cells[vertex] = known[vertex];
    if (known[vertex] != no_index)
      search.anchor({search.mesh.points[vertex], vertex, no_index, true}, vertex);
  });
  return anchors;
}

void Background::follow(Span<const Index> vertices, Span<const Index> cells, size_t count) {
  cells_.reserve(mesh_.points.capacity());
  cells_.resize(count);
  scatter(mesh_.device, cells, vertices, cells_.span());
}

}  // namespace tetrefine::BACKEND
