#include "kernels/operations/refine/terminal_edges.hpp"

#include "kernels/parallel/algorithms.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

enum class Finding : Byte { waits, terminal, terminal_among_stuck, stuck };

/// By the leading bits of the slot, so that the splits keep the mesh's order in space. The rest is
/// scrambled, or in a fan that is numbered in turn each cell would walk nearly all the way round.
DEVICE Word walking_order(Index cell) {
  return pack(bits_as<Index>(static_cast<float>(cell)) >> 20, scramble(cell));
}

/// Walks round the edge of an active cell. Of the active cells that share an edge, the first
/// does the work and the others stop as soon as they meet one before them.
template <class Attempt>
DEVICE Finding walk_round_edge(Attempt& attempt, const MeshView& mesh, const MeasureView& measure,
                               const BisectionView& state, Index start) {
  if (state.edges[start] == BisectionView::stuck) return Finding::stuck;
  const Simplex edge = subsimplex(mesh.cells[start].vertices, corners_of_edge(state.edges[start]));
  Finding finding = Finding::terminal;
  visit_shell(mesh, start, edge, [&](Index index, const Cell& cell) {
    int its_edge = state.edges[index];
    if (its_edge == BisectionView::unknown_edge) {
      if (attempt.put_off()) return false;
      its_edge = measure.cell(cell.vertices).longest_edge();
    }
    if (its_edge == BisectionView::stuck) {
      if (finding == Finding::terminal) finding = Finding::terminal_among_stuck;
      return true;
    }
    const Byte need = atomic_load(state.needs[index]);
    if (corners_of_edge(its_edge) != corners_of(cell.vertices, edge)) {
      finding = Finding::waits;
      if (need == BisectionView::idle) atomic_store(state.needs[index], BisectionView::wanted);
    } else if (need == BisectionView::active && walking_order(index) < walking_order(start)) {
      finding = Finding::waits;
      return false;
    }
    return true;
  });
  return finding;
}

/// A stuck cell lets others split any of its edges, or one sliver would stop the work as far off
/// as its edges are long. But they would go on for ever towards the edge that stays, so each such
/// split must leave decent cells.
DEVICE bool suits_stuck_cells(const MeshView& mesh, const MeasureView& measure,
                              const BisectionView& state, const Split& split) {
  // Beside frozen parts there are many.
  const double least_quality = mesh.frozen.empty() ? 0.05 : 0.25;
  const Point middle = mesh.midpoint(split.support);
  return visit_shell(mesh, split.cell, split.support, [&](Index index, const Cell& cell) {
    if (state.edges[index] != BisectionView::stuck) return true;
    const MeasuredCell parent = measure.cell(cell.vertices);
    const auto child_quality = [&](int end) {
      return parent.with(cell.vertices.find(split.support[end]), middle).quality();
    };
    return std::min(child_quality(0), child_quality(1)) >= least_quality;
  });
}

/// Follows a split that was proposed elsewhere, unless the edge of some cell `comes_first`.
template <class ComesFirst>
DEVICE Split echo_at(const MeshView& mesh, const MeasureView& measure, const BisectionView& state,
                     Index start, const Simplex& edge, ComesFirst comes_first) {
  bool waits = false;
  visit_shell(mesh, start, edge, [&](Index index, const Cell& cell) {
    int its = state.edges[index];
    if (its == BisectionView::unknown_edge) its = measure.cell(cell.vertices).longest_edge();
    if (its == BisectionView::stuck ||
        !comes_first(subsimplex(cell.vertices, corners_of_edge(its))))
      return true;
    if (atomic_load(state.needs[index]) == BisectionView::idle)
      atomic_store(state.needs[index], BisectionView::wanted);
    return waits = true;
  });
  if (waits) return {edge, waiting_echo, 0};
  LastAttempt attempt;
  const SplitTrial trial = try_split(attempt, mesh, start, edge, mesh.midpoint(edge), 0);
  return trial.is_valid() && suits_stuck_cells(mesh, measure, state, trial.split)
             ? trial.split
             : Split{edge, start, 0};
}

DEVICE void give_up(const BisectionView& state, Index cell, Span<Index> any_stuck) {
  state.set(cell, BisectionView::stuck, false);
  atomic_store(any_stuck[0], 1);
}

}  // namespace

TerminalEdges find_terminal_edges(Device& device, const MeshView& mesh, const MeasureView& measure,
                                  BisectionView state, Span<Index> any_stuck) {
  const Buffer<Index> waiting = flagged_positions(device, state.needs);
  const Span<const Index> active = waiting.view();
  // Requests made during the walks count only from the next call, so thread order cannot matter.
  for_each(device, "activate", active.size(), [=] DEVICE(Index i) {
    const Index cell = active[i];
    state.needs[cell] = BisectionView::active;
    if (state.edges[cell] != BisectionView::unknown_edge) return;
    state.edges[cell] = static_cast<Byte>(measure.cell(cell).longest_edge());
  });
  Buffer<Finding> found(device, active.size());
  const Span<Finding> findings = found.span();
  attempt_each<40>(device, "walk edges", active.size(), [=] DEVICE(auto& attempt, Index i) {
    findings[i] = walk_round_edge(attempt, mesh, measure, state, active[i]);
  });

  const Buffer<Index> terminal = select(device, "terminal", active.size(), [=] DEVICE(Index i) {
    if (findings[i] == Finding::stuck) give_up(state, active[i], any_stuck);
    return findings[i] == Finding::terminal || findings[i] == Finding::terminal_among_stuck;
  });
  const Span<const Index> chosen = terminal.view();
  TerminalEdges result{active.size(), {device, chosen.size()}};
  const Span<Split> splits = result.splits.span();
  attempt_each<80>(device, "try splits", chosen.size(), [=] DEVICE(auto& attempt, Index i) {
    const Index cell = active[chosen[i]];
    const Simplex edge = subsimplex(mesh.cells[cell].vertices, corners_of_edge(state.edges[cell]));
    const SplitTrial trial = try_split(attempt, mesh, cell, edge, mesh.midpoint(edge), 0);
    splits[i] = trial.split;
    if ((trial.is_valid() && findings[chosen[i]] == Finding::terminal) || attempt.put_off()) return;
    if (trial.is_valid() && suits_stuck_cells(mesh, measure, state, trial.split)) return;
    give_up(state, cell, any_stuck);
    splits[i].bucket_size = 0;
  });
  return result;
}

Buffer<Index> echo_terminal_edges(DeviceMesh& whole, const MeasureView& measure,
                                  BisectionView state, Buffer<Split>& splits) {
  const MeshView mesh = whole.view();
  const auto lead_of = [=] DEVICE(const Split& split) -> Lead {
    return split.bucket_size == 0 ? Lead{} : Lead{split.support, split.cell};
  };
  const auto follow = [=] DEVICE(const Echo& echo, const Split& /*leader*/) -> Split {
    const Simplex edge = sorted(echo.pivot);
    return echo_at(mesh, measure, state, echo.cell, edge, [&](const Simplex& other) {
      return measure.squared_length(other) > 1.1 * measure.squared_length(edge);
    });
  };
  return add_echoes(whole, splits, lead_of, follow);
}

Buffer<Split> answer_requests(Device& device, const MeshView& mesh, const MeasureView& measure,
                              BisectionView state, Span<const Simplex> edges,
                              Span<const Index> cells) {
  return tabulate<Split>(device, "echoes", edges.size(), [=] DEVICE(Index i) -> Split {
    if (cells[i] == no_index) return {edges[i], cells[i], 0};
    return echo_at(mesh, measure, state, cells[i], edges[i],
                   [&](const Simplex& other) { return !(other == edges[i]); });
  });
}

void give_up_cells(Device& device, Span<const Index> cells, BisectionView state,
                   Span<Index> any_stuck) {
  for_each(device, "echoes", cells.size(),
           [=] DEVICE(Index i) { give_up(state, cells[i], any_stuck); });
}

void give_up_families(Device& device, const Families& families, Span<const Split> splits,
                      bool are_deadlocked, BisectionView state, Span<Index> any_stuck) {
  const Span<const Index> starts = families.starts.view();
  const Span<const Standing> standings = families.standings.view();
  for_each(device, "echoes", standings.size(), [=] DEVICE(Index i) {
    bool is_hopeless = are_deadlocked || standings[i] == Standing::tangled;
    for (Index k = starts[i]; k < starts[i + 1]; ++k)
      is_hopeless = is_hopeless || (splits[k].bucket_size == 0 && splits[k].cell != waiting_echo);
    if (is_hopeless) give_up(state, splits[starts[i]].cell, any_stuck);
  });
}

Buffer<Split> longest_that_fit(Device& device, const MeshView& mesh, const MeasureView& measure,
                               Span<const Split> splits, size_t spare) {
  Buffer<Word> shortness = tabulate<Word>(device, "budget", splits.size(), [=] DEVICE(Index i) {
    const Simplex edge = splits[i].support;
    const double length = measure.squared_length(edge);
    // Equal edges are taken from all over the mesh, rather than from its first cells.
    return ~pack(high_half(bits_as<Word>(length)), scrambled_position(mesh.midpoint(edge)));
  });
  Buffer<Index> longest_first = sequence(device, splits.size());
  sort_by_key(device, shortness, longest_first, 64);
  Buffer<Split> result = gather(device, splits, longest_first.view());
  const Span<const Split> ordered = result.view();
  const auto added = lay_out<Word>(device, "budget", ordered.size(),
                                   [=] DEVICE(Index i) { return ordered[i].bucket_size; });
  const Span<const Word> before = added.starts.view();
  const Index first_too_many = find_first(device, "budget", ordered.size(),
                                          [=] DEVICE(Index i) { return before[i + 1] > spare; });
  result.resize(std::min<size_t>(first_too_many, result.size()));
  return result;
}

}  // namespace tetrefine::BACKEND
