#include "kernels/delaunay/mesh_sites.hpp"

#include "kernels/insert/choose_split.hpp"
#include "kernels/insert/nearest_face.hpp"

namespace tetrefine::BACKEND {

Candidates propose_free_points(Device& device, const MeshView& mesh, const FreePoints& points,
                               Span<const Index> candidates, Homes found) {
  Candidates result{std::move(found.points), {device, candidates.size()}};
  const Span<const Index> chosen = result.points.view();
  const Span<Split> splits = result.splits.span();
  const Span<const Index> homes = found.cells.view();
  const bool has_searched = found.are_searched;
  const PlacedPointsView placed = points.placed;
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
