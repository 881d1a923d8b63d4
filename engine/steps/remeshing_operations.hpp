#pragma once

// Flips, moves and collapses as operations, by a `Measure` or a `Metric`.

#include "engine/steps/step.hpp"
#include "kernels/operations/remesh/collapses.hpp"
#include "kernels/operations/remesh/flips.hpp"
#include "kernels/operations/remesh/moves.hpp"
#include "kernels/operations/remesh/proposals.hpp"

namespace tetrefine::BACKEND {

/// How thoroughly an operation works. The default goes on until nothing is left to do.
struct Effort {
  /// For a part of a sweep. It takes the best candidates first, and leaves the last few to the
  /// next.
  bool is_brisk = false;
  Index max_rounds = no_index;
  /// Of cells that are no gaps.
  size_t max_cells = ~size_t{0};
};

/// An operation whose candidates are found from the worklist, and come back into it.
template <class Candidate>
class Remeshing : public Operation {
 public:
  Remeshing(Worklist& work, const Effort& effort) : work_(work), effort_(effort) {}

  std::optional<Proposal> propose(Index round) final {
    candidates_ = {};
    if (round >= effort_.max_rounds || is_dwindling_) return std::nullopt;
    candidates_ = find();
    size_t room = ~size_t{0};
    if constexpr (requires(Candidate c) { c.added_cells(); }) {
      const size_t cells = work_.mesh.cells.size() - work_.mesh.known_gaps;
      const size_t found = candidates_.size();
      room = effort_.max_cells - std::min(effort_.max_cells, cells);
      keep_those_that_fit(work_.mesh.device, candidates_, room);
      was_held_back_ = was_held_back_ || candidates_.size() < found;
    }
    if (candidates_.empty()) return std::nullopt;
    const size_t waiting = candidates_.size() * parts();
    most_waiting_ = std::max(most_waiting_, waiting);
    is_dwindling_ = effort_.is_brisk && 20 * waiting < most_waiting_;
    Buffer<Index> starts = work_.mesh.has_twins() ? add_echoes() : Buffer<Index>();
    Buckets buckets = list_buckets(work_.mesh.device, work_.mesh.view(), candidates_.view());
    buckets.are_dear = true;
    buckets.go_by_merit = effort_.is_brisk;
    if (starts.empty()) return Proposal{std::move(buckets), waiting};
    Families families(work_.mesh.device, buckets.view(), std::move(starts), room);
    was_held_back_ = was_held_back_ || families.is_over_budget;
    if (families.is_over_budget && !families.has_entrants) return std::nullopt;
    give_up(list_failed(work_.mesh.device, families).view());
    return Proposal{std::move(buckets), waiting, std::move(families)};
  }

  void rewrite(BucketsView buckets, Span<const Index> winners) final {
    work_.touch(buckets, winners);
    make(buckets, winners);
    changes_ += winners.size();
  }

  [[nodiscard]] size_t changes() const { return changes_; }
  /// By `Effort::max_cells`.
  [[nodiscard]] bool was_held_back() const { return was_held_back_; }

 protected:
  [[nodiscard]] virtual Buffer<Candidate> find() = 0;
  virtual void make(BucketsView buckets, Span<const Index> winners) = 0;
  /// Returns the starts of the families.
  [[nodiscard]] virtual Buffer<Index> add_echoes() = 0;
  /// Keeps these candidates, whose echoes have failed, from being proposed again.
  virtual void give_up(Span<const Index> leaders) = 0;
  /// Into how many shares the last `find` has cut the work.
  [[nodiscard]] virtual size_t parts() const { return 1; }

  [[nodiscard]] Buffer<Candidate> won(Span<const Index> winners) const {
    return gather(work_.mesh.device, candidates_.view(), winners);
  }
  [[nodiscard]] CellSet all_cells() const { return CellSet::all(work_.mesh.cells.size()); }

  Worklist& work_;
  Effort effort_;
  Buffer<Candidate> candidates_;

 private:
  size_t most_waiting_ = 0;
  bool is_dwindling_ = false;
  bool was_held_back_ = false;
  size_t changes_ = 0;
};

/// Works on the cells under the quality `aim`.
template <class Gauge>
class Flipping final : public Remeshing<Flip> {
 public:
  Flipping(Worklist& work, const Gauge& gauge, double aim, const Effort& effort = {})
      : Remeshing(work, effort), gauge_(gauge), aim_(aim) {
    work.list_poor_cells(gauge.view(), all_cells(), aim, Purpose::flip);
  }

 private:
  Buffer<Flip> find() override { return find_flips(work_, gauge_.view()); }
  Buffer<Index> add_echoes() override { return echo_flips(work_, gauge_.view(), candidates_); }
  void give_up(Span<const Index> leaders) override { give_up_flips(work_, won(leaders).view()); }

  void make(BucketsView buckets, Span<const Index> winners) override {
    const Buffer<Index> cells =
        make_flips(work_.mesh, work_.constraints.view(), buckets, winners, won(winners).view());
    work_.list_poor_cells(gauge_.view(), {cells.view()}, aim_, Purpose::flip);
  }

  const Gauge& gauge_;
  double aim_;
};

/// Works on the cells that `Flipping` has listed.
class Smoothing final : public Remeshing<Move> {
 public:
  Smoothing(Worklist& work, Measure& measure, double aim, const Effort& effort = {})
      : Remeshing(work, effort), measure_(measure), aim_(aim) {}

 private:
  Buffer<Move> find() override { return find_moves(work_, measure_); }
  Buffer<Index> add_echoes() override { return echo_moves(work_, measure_, candidates_); }
  void give_up(Span<const Index> leaders) override {
    put_to_rest<Move>(work_, won(leaders).view(), Purpose::move);
  }

  void make(BucketsView buckets, Span<const Index> winners) override {
    const Buffer<Move> moves = won(winners);
    const Buffer<Index> cells = make_moves(work_.mesh, buckets, winners, moves.view());
    note_moves(work_, measure_, moves.view());
    work_.list_poor_cells(measure_.view(), {cells.view()}, aim_, Purpose::move);
  }

  Measure& measure_;
  double aim_;
};

template <class Gauge>
class Collapsing final : public Remeshing<Collapse> {
 public:
  Collapsing(Worklist& work, const Gauge& gauge, const CollapseRule& rule,
             const Effort& effort = {})
      : Remeshing(work, effort), gauge_(gauge), rule_(rule), share_{rule.mends() ? 1U : 8U} {
    list(all_cells());
  }

 private:
  Buffer<Collapse> find() override {
    for (;; share_.parts = 1) {
      ++share_.turn;
      Buffer<Collapse> found = find_collapses(work_, gauge_.view(), rule_, share_);
      if (!found.empty() || share_.parts == 1) return found;
    }
  }

  Buffer<Index> add_echoes() override {
    return echo_collapses(work_, gauge_.view(), rule_, candidates_);
  }
  void give_up(Span<const Index> leaders) override {
    put_to_rest<Collapse>(work_, won(leaders).view(), rule_.purpose);
  }

  void make(BucketsView buckets, Span<const Index> winners) override {
    list({make_collapses(work_.mesh, buckets, winners, won(winners).view()).view()});
    // A candidate that loses was tried in vain, so where they crowd, a round tries only a share.
    const double success =
        static_cast<double>(winners.size()) / static_cast<double>(buckets.size());
    if (success < 0.3) share_.parts = std::min(2 * share_.parts, 16U);
    if (success > 0.5) share_.parts = std::max(share_.parts / 2, 1U);
  }

  [[nodiscard]] size_t parts() const override { return share_.parts; }

  void list(const CellSet& cells) {
    if (rule_.mends()) {
      work_.list_poor_cells(gauge_.view(), cells, rule_.quality, rule_.purpose);
    } else {
      work_.list_short_edges(gauge_.view(), cells);
    }
  }

  const Gauge& gauge_;
  CollapseRule rule_;
  VertexShare share_;
};

}  // namespace tetrefine::BACKEND
