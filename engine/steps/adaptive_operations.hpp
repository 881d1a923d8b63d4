#pragma once

// The operations that only adaptation has.

#include "engine/steps/remeshing_operations.hpp"
#include "kernels/operations/adapt/relaxation.hpp"
#include "kernels/operations/adapt/splits.hpp"

namespace tetrefine::BACKEND {

/// Splits the edges of the cells that have been listed, but not those of their children.
class Splitting final : public Remeshing<EdgeSplit> {
 public:
  Splitting(Worklist& work, Claims& claims, Metric& metric, const Effort& effort)
      : Remeshing(work, effort), claims_(claims), metric_(metric) {}

  /// Of the edges that could be split, in the metric.
  [[nodiscard]] double longest() const { return longest_; }

 private:
  Buffer<EdgeSplit> find() override {
    // Splitting the longest edges first makes the fewest cells that must go again. But if nearly
    // all wait, it is for edges that cannot be split, and the size would fall too slowly beyond
    // those.
    Buffer<EdgeSplit> found = find_splits(work_, metric_.view(), like_lengths);
    if (100 * found.size() >= work_.listed_count()) return found;
    return find_splits(work_, metric_.view(), like_lengths * like_lengths);
  }

  Buffer<Index> add_echoes() override { return echo_splits(work_.mesh, candidates_); }
  void give_up(Span<const Index> leaders) override { give_up_splits(work_, won(leaders).view()); }

  void make(BucketsView buckets, Span<const Index> winners) override {
    if (longest_ == 0) longest_ = longest_of(work_.mesh.device, candidates_.view());
    make_splits(work_, claims_, metric_, buckets, winners, candidates_.view());
  }

  Claims& claims_;
  Metric& metric_;
  double longest_ = 0;
};

/// Gives so many turns to each vertex of the cells under the quality `aim`, while it is awake.
class Relaxing final : public Operation {
 public:
  Relaxing(Worklist& work, Metric& metric, double aim, Index turns)
      : work_(work), metric_(metric), turns_(turns) {
    work.list_poor_cells(metric.view(), CellSet::all(work.mesh.cells.size()), aim, Purpose::move);
    seeds_ = work.vertices_to_try(Purpose::move);
  }

  std::optional<Proposal> propose(Index /*round*/) override {
    while (share_.turn < turns_ * share_.parts && !seeds_.empty()) {
      found_ = {};
      found_ = find_relaxations(work_, metric_, seeds_.view(), share_);
      ++share_.turn;
      if (!found_.places.empty())
        return Proposal{std::move(found_.buckets), seeds_.size(), std::move(found_.families)};
    }
    return std::nullopt;
  }

  void rewrite(BucketsView buckets, Span<const Index> winners) override {
    work_.touch(buckets, winners);
    make_relaxations(work_, metric_, found_, buckets, winners);
  }

 private:
  Worklist& work_;
  Metric& metric_;
  Index turns_;
  Buffer<Seed> seeds_;
  /// A vertex has about 14 neighbours, so most of such a share can move together.
  VertexShare share_{16};
  Relaxations found_;
};

}  // namespace tetrefine::BACKEND
