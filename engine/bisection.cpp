#include "engine/bisection.hpp"

#include "kernels/refine/midpoints.hpp"
#include "kernels/refine/ration.hpp"
#include "kernels/refine/terminal_edges.hpp"
#include "kernels/round/fracture.hpp"

namespace tetrefine::BACKEND {

Bisection::Bisection(DeviceMesh& mesh, Claims& claims, Goal& goal, size_t max_cells)
    : mesh_(mesh),
      claims_(claims),
      goal_(goal),
      max_cells_(max_cells),
      edges_(mesh.device, 0),
      needs_(mesh.device, 0),
      any_stuck_(zeros<Index>(mesh.device, 1)) {
  request({{}, 0, mesh.cells.size()});
}

void Bisection::assess(const CellSet& cells) {
  const Device::Phase phase(mesh_.device, "assess");
  for (Buffer<Byte>* column : {&edges_, &needs_}) {
    column->reserve(mesh_.cells.capacity());
    column->resize(mesh_.cells.size());
  }
  goal_.assess(cells, state());
}

void Bisection::request(const CellSet& cells) {
  assess(cells);
  if (Ration* ration = goal_.ration()) ration->hold_back(cells, state());
}

std::optional<Proposal> Bisection::propose(Index /*round*/) {
  Device& device = mesh_.device;
  const MeshView mesh = mesh_.view();
  splits_ = {};
  Ration* const ration = goal_.ration();
  TerminalEdges found;
  do {
    found = find_terminal_edges(device, mesh, state(), any_stuck_.span());
    is_done_ = found.waiting == 0 && (ration == nullptr || !ration->release(state()));
    if (is_done_) return std::nullopt;
  } while (found.splits.empty());

  splits_ = std::move(found.splits);
  Buckets buckets = build_buckets(device, mesh, splits_.view());
  // Each cell of a bucket gets one more child.
  const size_t room = max_cells_ - std::min(max_cells_, mesh.cells.size());
  if (buckets.cells.size() > room) {
    reached_max_cells_ = true;
    splits_ = longest_that_fit(device, mesh, splits_.view(), room);
    buckets = build_buckets(device, mesh, splits_.view());
    if (buckets.cells.empty()) return std::nullopt;
  }
  return Proposal{std::move(buckets), found.waiting};
}

void Bisection::rewrite(BucketsView buckets, Span<const Index> winners) {
  Midpoints midpoints = make_midpoints(mesh_, supports_of(mesh_.device, splits_.view(), winners));
  const Fracture done =
      fracture(mesh_, claims_, {splits_.view(), buckets, winners, midpoints.vertices.view()},
               std::move(midpoints.edit));
  request(goal_.affected_by({done.parents.view(), done.old_cell_count, mesh_.cells.size()}));
}

Buffer<Index> Bisection::unmet_cells() {
  if (is_done_ && goal_.ration() == nullptr && any_stuck_.read(0) == 0) return {mesh_.device, 0};
  // The state also holds cells that only stand in the way of others.
  assess({{}, 0, mesh_.cells.size()});
  return flagged_positions(mesh_.device, needs_.view());
}

}  // namespace tetrefine::BACKEND
