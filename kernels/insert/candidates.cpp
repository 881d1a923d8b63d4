#include "kernels/insert/candidates.hpp"

#include "kernels/insert/choose_split.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The sum of the squared barycentric weights, as an integer that orders alike. It is least at
/// the centre of the cell, and among points on a face or an edge, at the centre of that.
DEVICE Index eccentricity(const Tetrahedron& tet, const Point& point) {
  const Tetrahedron rows{tet[0] - point, tet[1] - point, tet[2] - point, tet[3] - point};
  Four<double> weights{};
  UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const Triangle face = face_of(rows, corner);
    weights.set(corner, dot(face.a, cross(face.b, face.c)));
  }
  const double scale = 1 / (weights[0] + weights[1] + weights[2] + weights[3]);
  double sum = 0;
  UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    sum += (weights[corner] * scale) * (weights[corner] * scale);
  }
  return static_cast<Index>((sum < 1 ? sum : 1) * 0x1p31);
}

/// Central points halve the cell, but not always its points, as when those crowd towards a corner.
/// A random one halves the points on average, so a cell that stays crowded gets some of each.
DEVICE bool picks_at_random(Index round, Index bucket_size) {
  return round >= 16 && round % 2 == 1 && bucket_size > 64;
}

/// For each bucket its best point in the low half of a word, or all ones if all have merged.
Buffer<Word> merge_and_rank(Device& device, const MeshView& mesh, const PlacedPointsView& points,
                            const Runs& waiting, Index round) {
  Buffer<Word> result = all_ones<Word>(device, waiting.size());
  const Span<Word> best = result.span();
  const Span<const Index> items = waiting.items.view();
  const Span<const Index> item_to_run = waiting.item_to_run.view();
  const Span<const Index> offsets = waiting.offsets.view();
  for_each(device, "rank points", items.size(), [=] DEVICE(Index item) {
    const Index i = items[item];
    const Simplex vertices = mesh.cells[points.states[i].place].vertices;
    const Tetrahedron tet = mesh.tetrahedron(vertices);
    const Index vertex = vertex_to_merge_with(points, i, vertices, tet);
    if (vertex != no_index) {
      points.states[i] = PointState::done(vertex, PointStatus::merged);
      return;
    }
    const Index run = item_to_run[item];
    const Index rank = picks_at_random(round, offsets[run + 1] - offsets[run])
                           ? scramble(i + scramble(round))
                           : eccentricity(tet, points.positions[i]);
    atomic_min(best[run], pack(rank, i));
  });
  return result;
}

DEVICE PointState after_finding_no_split(const MeshView& mesh, const PointState& state,
                                         const Point& position) {
  if (!state.is_on_surface()) return PointState::done(no_index, PointStatus::failed);
  const Index home = walk_to(mesh, state.place, position);
  return {home == no_index ? state.place : home, Stage::demoted, 0, 0};
}

Runs bucket_by_cell(Device& device, size_t cell_count, const PlacedPointsView& points, Stage pass,
                    Buffer<Index> listed) {
  const Span<const Index> items = listed.view();
  Buffer<Index> keys = tabulate<Index>(device, "cell keys", items.size(), [=] DEVICE(Index item) {
    const PointState state = points.states[items[item]];
    return takes_part(state.stage, pass) ? state.place : static_cast<Index>(cell_count);
  });
  return group_into_runs(device, std::move(keys), std::move(listed), cell_count);
}

Candidates propose_points(Device& device, const MeshView& mesh, const PlacedPointsView& points,
                          const Runs& waiting, Index round) {
  const Buffer<Word> ranked = merge_and_rank(device, mesh, points, waiting, round);
  Candidates result{{device, ranked.size()}, {device, ranked.size()}};
  const Span<const Word> best = ranked.view();
  const Span<Index> chosen = result.points.span();
  const Span<Split> splits = result.splits.span();
  for_each(device, "choose splits", best.size(), [=] DEVICE(Index run) {
    const Index i = low_half(best[run]);
    const Split split = i == no_index ? Split{} : choose_split(mesh, points, i);
    chosen[run] = i;
    splits[run] = split;
    if (i != no_index && split.bucket_size == 0) {
      points.states[i] = after_finding_no_split(mesh, points.states[i], points.positions[i]);
    }
  });
  return result;
}

}  // namespace

Buffer<Index> points_of_pass(Device& device, const PlacedPointsView& points, Stage pass) {
  return select(device, "list points", points.states.size(),
                [=] DEVICE(Index i) { return takes_part(points.states[i].stage, pass); });
}

Candidates propose_by_cell(Device& device, const MeshView& mesh, const PlacedPointsView& points,
                           Stage pass, Buffer<Index>& waiting, Index round) {
  Runs by_cell = bucket_by_cell(device, mesh.cells.size(), points, pass, std::move(waiting));
  Candidates candidates = propose_points(device, mesh, points, by_cell, round);
  waiting = std::move(by_cell.items);
  return candidates;
}

Buffer<Point> positions_of(Device& device, const PlacedPointsView& points,
                           Span<const Index> listed) {
  return tabulate<Point>(device, "gather", listed.size(), [=] DEVICE(Index i) {
    return listed[i] == no_index ? Point{} : points.positions[listed[i]];
  });
}

NewVertices vertices_for(DeviceMesh& mesh, const PlacedPointsView& points,
                         const Candidates& candidates, Span<const Index> winners) {
  Device& device = mesh.device;
  const Buffer<Index> chosen = gather(device, candidates.points.view(), winners);
  return {sequence(device, winners.size(), mesh.points.size()),
          positions_of(device, points, chosen.view()),
          carrier_weights(device, mesh.view(), points, chosen.view())};
}

void mark_inserted(Device& device, const PlacedPointsView& points, const Candidates& candidates,
                   Span<const Index> winners, Span<const Index> vertices) {
  const Span<const Index> chosen = candidates.points.view();
  const Span<const Split> splits = candidates.splits.view();
  for_each(device, "mark inserted", winners.size(), [=] DEVICE(Index winner) {
    const int corners = vertex_count_of(splits[winners[winner]].support);
    const PointStatus status = corners == 4   ? PointStatus::interior
                               : corners == 3 ? PointStatus::face
                                              : PointStatus::edge;
    points.states[chosen[winners[winner]]] = PointState::done(vertices[winner], status);
  });
}

}  // namespace tetrefine::BACKEND
