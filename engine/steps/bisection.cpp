#include "engine/steps/bisection.hpp"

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
  if (has_stranded_ && waits_for_stranded) return std::nullopt;
  Budget* const budget = goal_.budget();
  TerminalEdges found;
  do {
    found = find_terminal_edges(device, mesh, measure, state(), any_stuck_.span());
    is_done_ = found.waiting == 0 && (budget == nullptr || !budget->release(state()));
    if (is_done_) return std::nullopt;
  } while (found.splits.empty());

  splits_ = std::move(found.splits);
  Buckets buckets = build_buckets(device, mesh, splits_.view());
  // Each cell of a bucket gets one more child.
  const size_t spare = max_cells_ - std::min(max_cells_, mesh.cells.size());
  if (buckets.cells.size() > spare) {
    reached_max_cells_ = true;
    splits_ = longest_that_fit(device, mesh, measure, splits_.view(), spare);
    buckets = build_buckets(device, mesh, splits_.view());
    if (buckets.cells.empty()) return std::nullopt;
  }
  if (!mesh_.has_twins()) return Proposal{std::move(buckets), found.waiting};
  Buffer<Index> starts = echo_terminal_edges(mesh_, measure, state(), splits_);
  buckets = build_buckets(device, mesh, splits_.view());
  Families families(device, buckets.view(), std::move(starts), spare);
  give_up_families(device, families, splits_.view(), state(), any_stuck_.span());
  reached_max_cells_ = reached_max_cells_ || families.is_over_budget;
  if (families.is_over_budget && !families.has_entrants) return std::nullopt;
  return Proposal{std::move(buckets), found.waiting, std::move(families)};
}

void Bisection::rewrite(BucketsView buckets, Span<const Index> winners) {
  Midpoints midpoints = make_midpoints(mesh_, supports_of(mesh_.device, splits_.view(), winners));
  const Fracture done =
      fracture(mesh_, claims_, {splits_.view(), buckets, winners, midpoints.vertices.view()},
               std::move(midpoints.edit));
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
