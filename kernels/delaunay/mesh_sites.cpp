#include "kernels/delaunay/mesh_sites.hpp"

#include "kernels/insert/choose_split.hpp"
#include "kernels/insert/nearest_face.hpp"
#include "kernels/mesh/gaps.hpp"
#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Tries from two slots, the nearer first: a neighbour's may be across a gap in the domain, and
/// the point's own may have been subdivided many times.
template <class Attempt>
DEVICE Index walk_from_either(Attempt& attempt, const MeshView& mesh, Index own, Index hint,
                              const Point& point) {
  Index first = cell_near(mesh, own);
  Index second = hint == no_index ? first : cell_near(mesh, hint);
  const auto away = [&](Index cell) {
    return squared_distance(mesh.points[mesh.cells[cell].vertices[0]], point);
  };
  if (away(second) < away(first)) {
    const Index farther = first;
    first = second;
    second = farther;
  }
  NO_UNROLL
  for (Index start = first;; start = second) {
    const Index home = walk_to(attempt, mesh, start, point);
    if (home != no_index || start == second) return home;
  }
}

/// A tree costs as much as many rounds, so it waits until most are lost. Returns whether they were.
bool search_for_lost(Device& device, const MeshView& mesh, Span<const Point> positions,
                     Span<Index> homes) {
  const Buffer<Index> lost = select(device, "lost points", homes.size(),
                                    [=] DEVICE(Index i) { return homes[i] == no_index; });
  if (2 * lost.size() <= homes.size()) return false;
  locate_in_tree(device, mesh, positions, lost.view(), homes);
  return true;
}

}  // namespace

Candidates propose_free_points(Device& device, const MeshView& mesh, const FreePoints& points,
                               Span<const Index> candidates, bool may_search) {
  Candidates result{{device, candidates.size()}, {device, candidates.size()}};
  const Span<Index> chosen = result.points.span();
  const Span<Split> splits = result.splits.span();
  const PlacedPointsView placed = points.placed;
  Buffer<Index> cells(device, candidates.size());
  const Span<Index> homes = cells.span();
  attempt_each<80>(device, "walk", candidates.size(), [=] DEVICE(auto& attempt, Index k) {
    const Index i = chosen[k] = points.curve[candidates[k]];
    homes[k] = walk_from_either(attempt, mesh, placed.states[i].place, points.hints[candidates[k]],
                                Point(placed.positions[i]));
  });
  const bool has_searched =
      may_search &&
      search_for_lost(device, mesh, gather<Point>(device, placed.positions, chosen).view(), homes);

  attempt_each<80>(device, "choose splits", candidates.size(), [=] DEVICE(auto& attempt, Index k) {
    const Index i = chosen[k];
    splits[k] = {};
    if (homes[k] == no_index && !has_searched) return;
    Index vertex = no_index;
    if (homes[k] != no_index) {
      placed.states[i].place = points.hints[candidates[k]] = homes[k];
      const Simplex vertices = mesh.cells[homes[k]].vertices;
      vertex = vertex_to_merge_with(placed, i, vertices, mesh.tetrahedron(vertices));
      if (vertex == no_index) splits[k] = choose_split(attempt, mesh, placed, i);
    }
    if (attempt.is_put_off || splits[k].bucket_size > 0) return;
    placed.states[i] =
        PointState::done(vertex, vertex == no_index ? PointStatus::failed : PointStatus::merged);
    points.finished[candidates[k]] = 1;
  });
  return result;
}

void mark_finished(Device& device, const FreePoints& points, Span<const Index> candidates,
                   Span<const Index> winners) {
  for_each(device, "mark inserted", winners.size(),
           [=] DEVICE(Index i) { points.finished[candidates[winners[i]]] = 1; });
}

void relocate_surface_points(Device& device, const MeshView& mesh, const Cone& cone,
                             ClaimsView claims, const PlacedPointsView& points,
                             Span<const Index> listed) {
  const ConeLayout layout = cone.layout();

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
