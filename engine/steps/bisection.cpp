#include "engine/steps/bisection.hpp"

#include "kernels/mesh/part.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "kernels/operations/refine/budget.hpp"
#include "kernels/operations/refine/midpoints.hpp"
#include "kernels/operations/refine/terminal_edges.hpp"
#include "kernels/rewrite/fracture.hpp"
#include "kernels/twins/twins.hpp"

namespace tetrefine::BACKEND {

Bisection::Bisection(DeviceMesh& mesh, Claims& claims, Goal& goal, size_t max_cells)
    : mesh_(mesh),
      claims_(claims),
      goal_(goal),
      max_cells_(max_cells),
      edges_(mesh.device, 0),
      needs_(mesh.device, 0),
      any_stuck_(zeros<Index>(mesh.device, 1)) {
  if (mesh.is_in_step()) seam_.emplace(mesh);
  request(CellSet::all(mesh.cells.size()));
}

void Bisection::request(const CellSet& cells) {
  const Device::Phase phase(mesh_.device, "assess");
  for (Buffer<Byte>* column : {&edges_, &needs_}) {
    column->reserve(mesh_.cells.capacity());
    column->resize(mesh_.cells.size());
  }
  goal_.assess(cells, state());
  if (Budget* budget = goal_.budget()) budget->hold_back(cells, state());
}

std::optional<Proposal> Bisection::propose(Index /*round*/) {
  Device& device = mesh_.device;
  const MeshView mesh = mesh_.view();
  const MeasureView measure = goal_.measure(mesh);
  splits_ = {};
  if ((has_stranded_ && waits_for_stranded) || (seam_ && reached_max_cells_)) return std::nullopt;
  Budget* const budget = goal_.budget();
  if (budget != nullptr) budget->revise(state());
  TerminalEdges found;
  do {
    found = find_terminal_edges(device, mesh, measure, state(), any_stuck_.span());
    found.waiting = over_all_parts(mesh_, found.waiting);
    is_done_ = found.waiting == 0 && (budget == nullptr || !budget->release(state()));
    if (is_done_) return std::nullopt;
  } while (found.splits.empty() && !seam_);

  splits_ = std::move(found.splits);
  if (seam_) seam_->add_echoes(splits_, measure, state());
  Buckets buckets = build_buckets(device, mesh, splits_.view());
  // Each cell of a bucket gets one more child.
  const size_t spare = max_cells_ - std::min(max_cells_, cells_in_all_parts(mesh_));
  if (const size_t growth = over_all_parts(mesh_, buckets.cells.size()); growth > spare) {
    reached_max_cells_ = true;
    const double share = static_cast<double>(buckets.cells.size()) / static_cast<double>(growth);
    splits_ = longest_that_fit(device, mesh, measure, splits_.view(),
                               static_cast<size_t>(share * static_cast<double>(spare)));
    buckets = build_buckets(device, mesh, splits_.view());
    if (buckets.cells.empty() && !seam_) return std::nullopt;
  }
  if (!mesh_.has_twins()) return Proposal{std::move(buckets), found.waiting};
  Buffer<Index> starts = echo_terminal_edges(mesh_, measure, state(), splits_);
  buckets = build_buckets(device, mesh, splits_.view());
  Families families(device, buckets.view(), std::move(starts), spare);
  // Twins match only roughly, so an echo can wait for its own leader. Then nothing more is asked.
  const size_t idle = families.has_entrants || families.is_over_budget ? 0 : found.waiting;
  const bool are_deadlocked = std::exchange(waited_in_vain_, idle) == idle && idle > 0;
  give_up_families(device, families, splits_.view(), are_deadlocked, state(), any_stuck_.span());
  reached_max_cells_ = reached_max_cells_ || families.is_over_budget;
  if (families.is_over_budget && !families.has_entrants) return std::nullopt;
  return Proposal{std::move(buckets), found.waiting, std::move(families)};
}

void Bisection::rewrite(BucketsView buckets, Span<const Index> winners) {
  Buffer<Index> confirmed;
  if (seam_) {
    confirmed = seam_->confirm(splits_.view(), winners, state(), any_stuck_.span());
    winners = confirmed.view();
  }
  Buffer<Simplex> edges = supports_of(mesh_.device, splits_.view(), winners);
  const std::vector<Index> shared = share_midpoints(mesh_, edges.view());
  if (winners.empty()) return;
  Midpoints midpoints = make_midpoints(mesh_, std::move(edges));
  const Fracture done =
      fracture(mesh_, claims_, {splits_.view(), buckets, winners, midpoints.vertices.view()},
               std::move(midpoints.edit));
  flag_shared(mesh_, shared);
  const CellSet children{done.parents.view(), done.old_cell_count, mesh_.cells.size()};
  has_stranded_ = land(mesh_, {children}) > 0;
  request(goal_.affected_by(children));
}

Buffer<Index> Bisection::unmet_cells() {
  if (is_done_ && goal_.budget() == nullptr && any_stuck_.read(0) == 0) return {mesh_.device, 0};
  // The state also holds cells that only stand in the way of others.
  goal_.assess(CellSet::all(mesh_.cells.size()), state());
  return flagged_positions(mesh_.device, needs_.view());
}

void split_edges(Step& step, DeviceMesh& mesh, Claims& claims, Buffer<Simplex> edges,
                 size_t max_cells) {
  if (edges.empty()) return;
  const std::unique_ptr<Goal> goal = edge_goal(mesh, {mesh.device, std::move(edges)});
  Bisection bisection(mesh, claims, *goal, max_cells);
  step.run(bisection);
}

void part_twins(Step& step, DeviceMesh& mesh, Claims& claims, size_t max_cells) {
  split_edges(step, mesh, claims, list_edges_between_twins(mesh), max_cells);
}

}  // namespace tetrefine::BACKEND
