#include "kernels/operations/insert/candidates.hpp"

#include "kernels/operations/insert/choose_split.hpp"
#include "kernels/operations/insert/rank.hpp"
#include "kernels/operations/insert/unused_vertices.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/search/locate.hpp"
#include "kernels/topology/carrier.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

struct alignas(32) WeightRow {
  Four<double> weights;
};

/// Central points halve the cell, but not always its points, as when those crowd towards a corner.
/// A random one halves the points on average, so a cell that stays crowded gets some of each.
DEVICE bool picks_at_random(Index round, Span<const Index> offsets, Index run) {
  return round >= 16 && round % 2 == 1 && offsets[run + 1] - offsets[run] > 64;
}

/// A point's rank above its id above its position, so that the least word names a cell's best point
/// and ties go by id. Among more than 2^24 points, the rank gives up its lowest bits.
struct RankedPoint {
  int bits;

  [[nodiscard]] DEVICE Word word(Index rank, Index id, Index i) const {
    return ((((Word{rank} << 48) >> (2 * bits) << bits) | id) << bits) | i;
  }
  [[nodiscard]] DEVICE Index id(Word word) const { return low_field(word >> bits); }
  [[nodiscard]] DEVICE Index position(Word word) const {
    return word == ~Word{0} ? no_index : low_field(word);
  }

 private:
  [[nodiscard]] DEVICE Index low_field(Word word) const {
    return low_half(word) & ((1U << bits) - 1);
  }
};

/// For each cell its best point, or all ones if all have merged.
Buffer<Word> merge_and_rank(Device& device, const MeshView& mesh, const PlacedPointsView& points,
                            const WaitingPoints& waiting, RankedPoint ranked, Index round) {
  Buffer<Word> result = all_ones<Word>(device, waiting.cell_count);
  const Span<Word> best = result.span();
  const Span<const Index> items = waiting.runs.items.view();
  const Span<const Index> item_to_run = waiting.runs.item_to_run.view();
  const Span<const Index> offsets = waiting.runs.offsets.view();
  attempt_each<32>(device, "rank points", items.size(), [=] DEVICE(auto& attempt, Index item) {
    const Index i = items[item];
    Index rank = points.states[i].rank;
    if (rank == 0) {
      if (attempt.put_off()) return;
      const Simplex vertices = mesh.cells[points.states[i].place].vertices;
      const Tetrahedron tet = mesh.tetrahedron(vertices);
      const Index vertex = vertex_to_merge_with(points, i, vertices, tet);
      if (vertex != no_index) {
        points.states[i] = PointState::done(vertex, PointStatus::merged);
        return;
      }
      rank = eccentricity(canonical(tet), points.positions[i]);
    }
    const Index run = item_to_run[item];
    const Index id = points.ids[i];
    if (picks_at_random(round, offsets, run)) rank = scramble(id + scramble(round)) >> 16;
    atomic_min(best[run], ranked.word(rank, id, i));
  });
  return result;
}

/// For a point that can split no part of its surface. Rounding may have left it just outside the
/// mesh, so it takes a neighbouring position that a cell holds, since it can always split that.
DEVICE void demote(const MeshView& mesh, const PlacedPointsView& points, Index i) {
  const Index start = points.states[i].place;
  points.states[i] = {start, Stage::demoted, 0};
  const auto step = [](int digit) { return static_cast<double>((digit + 1) % 3 - 1); };
  NO_UNROLL
  for (int k = 0; k < 27; ++k) {
    const Point nudged =
        points.positions[i] + points.tolerances.nudge() * Point{step(k), step(k / 3), step(k / 9)};
    LastAttempt attempt;
    const Index home = walk_to(attempt, mesh, start, nudged);
    if (home == no_index) continue;
    points.positions[i] = nudged;
    points.states[i].place = first_holder(mesh, home, nudged);
    return;
  }
}

Candidates propose_points(Device& device, const MeshView& mesh, const PlacedPointsView& points,
                          const WaitingPoints& waiting, Index round) {
  const RankedPoint ranked{bit_width(points.ids.size())};
  const Buffer<Word> words = merge_and_rank(device, mesh, points, waiting, ranked, round);
  Candidates result{{device, words.size()}, {device, words.size()}, {device, words.size()}};
  const Span<const Word> best = words.view();
  const Span<Index> ids = result.ids.span();
  const Span<Index> chosen = result.points.span();
  const Span<Split> splits = result.splits.span();
  attempt_each<40>(device, "choose splits", best.size(), [=] DEVICE(auto& attempt, Index run) {
    const Index i = chosen[run] = ranked.position(best[run]);
    ids[run] = ranked.id(best[run]);
    Split split{};
    if (i != no_index) {
      const PointState state = points.states[i];
      if (state.rank != 0 && mesh.frozen.empty()) {
        split = {sorted(mesh.cells[state.place].vertices), state.place, 1};
      } else if (!attempt.put_off()) {
        split = choose_split(attempt, mesh, points, i);
        if (split.bucket_size == 0 && state.is_on_surface()) {
          demote(mesh, points, i);
        } else if (split.bucket_size == 0) {
          points.states[i] = PointState::done(no_index, PointStatus::failed);
        }
      }
    }
    splits[run] = split;
  });
  return result;
}

void sort_by_cell(Device& device, size_t cell_count, const PlacedPointsView& points,
                  WaitingPoints& waiting) {
  Buffer<Index> listed = std::exchange(waiting.runs, {}).items;
  Buffer<Index> keys = std::exchange(waiting.keys, {});
  if (keys.empty()) {
    const Span<const Index> items = listed.view();
    const Stage pass = waiting.pass;
    waiting.key_count = cell_count;
    keys = tabulate<Index>(device, "cell keys", items.size(), [=] DEVICE(Index item) {
      const PointState state = points.states[items[item]];
      return takes_part(state.stage, pass) ? state.place : static_cast<Index>(cell_count);
    });
  }
  waiting.runs = group_into_runs(device, keys, std::move(listed), waiting.key_count);
  waiting.cell_count = waiting.runs.size();
}

/// Free points start much as they were placed, cell by cell, so a sort would gain no locality.
void number_occupied_cells(Device& device, size_t cell_count, const PlacedPointsView& points,
                           WaitingPoints& waiting) {
  const Span<const Index> items = waiting.runs.items.view();
  Buffer<Byte> flags = zeros<Byte>(device, cell_count);
  const Span<Byte> is_occupied = flags.span();
  for_each(device, "occupied cells", items.size(), [=] DEVICE(Index item) {
    atomic_store(is_occupied[points.states[items[item]].place], 1);
  });
  const Offsets<Index> occupied = lay_out<Index>(
      device, "occupied cells", cell_count, [=] DEVICE(Index cell) { return is_occupied[cell]; });
  const Span<const Index> cell_to_run = occupied.starts.view();
  waiting.runs.item_to_run = tabulate<Index>(
      device, "occupied cells", items.size(),
      [=] DEVICE(Index item) { return cell_to_run[points.states[items[item]].place]; });
  waiting.cell_count = occupied.total;
}

}  // namespace

Buffer<Index> points_of_pass(Device& device, const PlacedPointsView& points, Stage pass) {
  return select(device, "list points", points.states.size(),
                [=] DEVICE(Index i) { return takes_part(points.states[i].stage, pass); });
}

Candidates propose_by_cell(Device& device, const MeshView& mesh, const PlacedPointsView& points,
                           WaitingPoints& waiting, Index round) {
  if (waiting.pass == Stage::free && round == 0) {
    number_occupied_cells(device, mesh.cells.size(), points, waiting);
  } else {
    sort_by_cell(device, mesh.cells.size(), points, waiting);
  }
  return propose_points(device, mesh, points, waiting, round);
}

Buffer<Index> echo_candidates(DeviceMesh& whole, const PlacedPointsView& points,
                              Candidates& candidates) {
  Device& device = whole.device;
  const MeshView mesh = whole.view();
  const Span<const Index> chosen = candidates.points.view();
  const Span<const Split> splits = candidates.splits.view();
  const auto lead_of = [=] DEVICE(Index i) -> Lead {
    if (splits[i].bucket_size == 0) return {};
    return {
        splits[i].support, splits[i].cell, points.positions[chosen[i]], {no_index, no_index}, true};
  };
  Echoes found = find_echoes(whole, tabulate<Lead>(device, "echoes", splits.size(), lead_of));
  const Span<const Echo> echoes = found.members.view();
  Candidates all{{device, echoes.size()}, {device, echoes.size()}, {}, {device, echoes.size()}};
  const Span<Index> all_points = all.points.span();
  const Span<Split> all_splits = all.splits.span();
  const Span<Point> positions = all.positions.span();
  for_each(device, "echoes", echoes.size(), [=] DEVICE(Index i) {
    const Echo echo = echoes[i];
    Split split = splits[echo.leader];
    all_points[i] = echo.leads && split.bucket_size > 0 ? chosen[echo.leader] : no_index;
    positions[i] = echo.position;
    if (!echo.leads) {
      LastAttempt attempt;
      const SplitTrial trial =
          try_split(attempt, mesh, echo.cell, sorted(echo.pivot), echo.position, 0);
      split = trial.is_valid() ? trial.split : Split{};
    }
    all_splits[i] = echo.is_possible ? split : Split{};
  });
  candidates = std::move(all);
  return std::move(found.starts);
}

void fail_candidates(Device& device, const PlacedPointsView& points, const Candidates& candidates,
                     Span<const Index> listed) {
  const Span<const Index> chosen = candidates.points.view();
  for_each(device, "echoes", listed.size(), [=] DEVICE(Index k) {
    const Index i = chosen[listed[k]];
    if (i != no_index) points.states[i] = PointState::done(no_index, PointStatus::failed);
  });
}

Buffer<Point> positions_of(Device& device, const PlacedPointsView& points,
                           Span<const Index> listed) {
  return tabulate<Point>(device, "gather", listed.size(), [=] DEVICE(Index i) {
    return listed[i] == no_index ? Point{} : points.positions[listed[i]];
  });
}

NewVertices promote_winners(DeviceMesh& mesh, PlacedPoints& placed, const Candidates& candidates,
                            Span<const Index> winners) {
  Device& device = mesh.device;
  const PlacedPointsView points = placed.view();
  const size_t count = winners.size();
  NewVertices added{{device, count},
                    mesh.room_for_vertices(count),
                    {4, {device, 4 * count}, {device, 4 * count}}};
  const Span<const Index> chosen = candidates.points.view();
  const Span<const Split> splits = candidates.splits.view();
  const Span<const Point> images = candidates.positions.view();
  const Span<Index> numbers = added.numbers.span();
  const Span<Point> positions = added.positions;
  // Whole rows are stored in fewer pieces.
  auto* sources = reinterpret_cast<Simplex*>(added.rows.sources.data());
  auto* weights = reinterpret_cast<WeightRow*>(added.rows.weights.data());
  const MeshView view = mesh.view();
  attempt_each(device, "weights", count, [=] DEVICE(auto& attempt, Index row) {
    const Index i = chosen[winners[row]];
    const Point position = i == no_index ? images[winners[row]] : points.positions[i];
    const Simplex carrier = i == no_index ? splits[winners[row]].support : points.origin(i).carrier;
    weights[row] = {weights_on(attempt, view, carrier, position)};
    sources[row] = carrier;
    positions[row] = position;
    numbers[row] = static_cast<Index>(view.points.size()) + row;
    if (i == no_index) return;
    const int corners = vertex_count_of(splits[winners[row]].support);
    points.states[i] = PointState::done(numbers[row], corners == 4   ? PointStatus::interior
                                                      : corners == 3 ? PointStatus::face
                                                                     : PointStatus::edge);
  });
  if (!placed.unused.matches.empty()) adopt_unused(mesh, placed, chosen, winners, added);
  return added;
}

}  // namespace tetrefine::BACKEND
