#include "kernels/operations/delaunay/mesh_points.hpp"

#include "kernels/operations/insert/choose_split.hpp"
#include "kernels/operations/insert/nearest_face.hpp"
#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Tries from two slots, the nearer first: a neighbour's may be across a gap in the domain, and
/// the point's own may have been subdivided many times.
template <class Attempt>
DEVICE Index walk_from_either(Attempt& attempt, const MeshView& mesh, Index own, Index hint,
                              const Point& point) {
  const Index own_cell = cell_near(mesh, own);
  const Index hinted = hint == no_index ? own_cell : cell_near(mesh, hint);
  const auto away = [&](Index cell) {
    return squared_distance(mesh.points[mesh.cells[cell].vertices[0]], point);
  };
  const bool is_hint_nearer = away(hinted) < away(own_cell);
  const Index farther = is_hint_nearer ? own_cell : hinted;
  NO_UNROLL
  for (Index start = is_hint_nearer ? hinted : own_cell;; start = farther) {
    const Index found = walk_to(attempt, mesh, start, point);
    if (found != no_index || start == farther) return found;
  }
}

/// Where a round's candidates are.
struct Located {
  /// Their numbers among the placed points.
  Buffer<Index> points;
  /// `no_index` for one that is lost.
  Buffer<Index> cells;
  /// If so, no cell holds those that are still lost.
  bool is_final = false;
};

Located walk_to_cells(Device& device, const MeshView& mesh, const FreePoints& points,
                      const QueueView& queue) {
  const size_t count = queue.candidates.size();
  Located located{{device, count}, {device, count}};
  const Span<Index> chosen = located.points.span();
  const Span<Index> cells = located.cells.span();
  attempt_each<80>(device, "walk", count, [=] DEVICE(auto& attempt, Index k) {
    const Index place = queue.candidates[k];
    const Index i = chosen[k] = points.curve[place];
    cells[k] = walk_from_either(attempt, mesh, points.placed.states[i].place, queue.hints[place],
                                Point(points.placed.positions[i]));
  });
  return located;
}

Buffer<Index> list_lost(Device& device, Span<const Index> cells) {
  return select(device, "lost points", cells.size(),
                [=] DEVICE(Index k) { return cells[k] == no_index; });
}

/// A walk can meet the boundary, or circle, so the last resort is a tree.
Located locate_in_mesh(Device& device, const MeshView& mesh, const FreePoints& points,
                       InsertionQueue& queue, LostWalks& lost_walks) {
  Located located = walk_to_cells(device, mesh, points, queue.view());
  if (!lost_walks.should_count(mesh.cells.size(), queue.was_slow())) return located;
  Buffer<Index> lost = list_lost(device, located.cells.view());
  if (!lost_walks.should_catch_up(mesh.cells.size(), lost.size(), located.cells.size()))
    return located;

  renew_hints(device, mesh, points, queue);
  located = walk_to_cells(device, mesh, points, queue.view());
  located.is_final = true;
  lost = list_lost(device, located.cells.view());
  if (lost.empty()) return located;
  const Buffer<Point> positions = positions_of(device, points.placed, located.points.view());
  locate_in_tree(device, mesh, positions.view(), std::move(lost), located.cells.span());
  return located;
}

}  // namespace

Curve lay_curve_of_free_points(Device& device, const PlacedPointsView& points) {
  const Buffer<Index> listed = points_of_pass(device, points, Stage::free);
  Curve curve = lay_curve(device, positions_of(device, points, listed.view()).view());
  curve.points = gather(device, listed.view(), curve.points.view());
  return curve;
}

Candidates propose_free_points(Device& device, const MeshView& mesh, const FreePoints& points,
                               InsertionQueue& queue, LostWalks& lost_walks) {
  Located located = locate_in_mesh(device, mesh, points, queue, lost_walks);
  Candidates result{std::move(located.points), {device, located.cells.size()}};
  const Span<const Index> chosen = result.points.view();
  const Span<Split> splits = result.splits.span();
  const Span<const Index> cells = located.cells.view();
  const bool is_final = located.is_final;
  const PlacedPointsView placed = points.placed;
  const QueueView view = queue.view();
  attempt_each<80>(device, "choose splits", cells.size(), [=] DEVICE(auto& attempt, Index k) {
    const Index i = chosen[k];
    splits[k] = {};
    if (cells[k] == no_index && !is_final) return;
    Index vertex = no_index;
    if (cells[k] != no_index) {
      placed.states[i].place = view.hints[view.candidates[k]] = cells[k];
      const Simplex vertices = mesh.cells[cells[k]].vertices;
      vertex = vertex_to_merge_with(placed, i, vertices, mesh.tetrahedron(vertices));
      if (vertex == no_index) splits[k] = choose_split(attempt, mesh, placed, i);
    }
    if (attempt.is_put_off || splits[k].bucket_size > 0) return;
    placed.states[i] =
        PointState::done(vertex, vertex == no_index ? PointStatus::failed : PointStatus::merged);
    view.finished[view.candidates[k]] = 1;
  });
  return result;
}

void mark_finished(Device& device, const QueueView& queue, Span<const Index> winners) {
  for_each(device, "mark inserted", winners.size(),
           [=] DEVICE(Index i) { queue.finished[queue.candidates[winners[i]]] = 1; });
}

void relocate_surface_points(Device& device, const MeshView& mesh, const Cones& cones,
                             ClaimsView claims, const PlacedPointsView& points,
                             Span<const Index> listed) {
  const ConeLayout layout = cones.layout();

  for_each(device, "note cavities", layout.won.winners.size(), [=] DEVICE(Index winner) {
    for (const Index cell : layout.old_cells(winner)) claims.words[cell] = claims.stamped(winner);
  });
  for_each(device, "relocate", listed.size(), [=] DEVICE(Index item) {
    PointState& state = points.states[listed[item]];
    if (!state.is_on_surface() || !claims.is_current(claims.words[state.place])) return;
    const Index winner = low_half(claims.words[state.place]);
    NearestFace nearest{points.positions[listed[item]]};
    const ConeSlots slots = layout.slots(winner);
    for (Index k = 0; k < layout.walls(winner).size(); ++k) {
      nearest.consider_surfaces_of(mesh, slots[k]);
    }
    state.place = cell_of(nearest.face);
    state.detail = static_cast<Byte>(face_of(nearest.face));
  });
}

}  // namespace tetrefine::BACKEND
