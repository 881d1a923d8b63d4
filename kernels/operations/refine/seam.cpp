#include "kernels/operations/refine/seam.hpp"

#include "kernels/mesh/part.hpp"

namespace tetrefine::BACKEND {
namespace {

using detail::Edge;
using detail::Vote;

Edge ends_of(const Simplex& edge) { return {edge.values[0], edge.values[1]}; }

SimplexTable table_of(Device& device, const std::vector<Edge>& edges) {
  std::vector<Simplex> keys;
  keys.reserve(edges.size());
  for (const auto& [a, b] : edges) keys.push_back({a, b, no_index, no_index});
  return {device, {device, keys}};
}

/// The edges whose ends are both shared, each with its position.
std::map<Edge, Index> find_between_shared(DeviceMesh& mesh, Span<const Simplex> edges) {
  const SharedView shared = shared_vertices(mesh);
  const Buffer<Index> listed = select(mesh.device, "seam", edges.size(),
                                      [=] DEVICE(Index i) { return shared.has(edges[i]); });
  const std::vector<Index> positions = listed.to_host();
  const std::vector<Simplex> found = gather(mesh.device, edges, listed.view()).to_host();
  std::map<Edge, Index> result;
  for (size_t i = 0; i < found.size(); ++i) result[ends_of(found[i])] = positions[i];
  return result;
}

}  // namespace

Buffer<Index> Seam::find_cells(const SimplexTableView& edges) {
  Device& device = mesh_.device;
  const Span<const Cell> cells = mesh_.cells.view();
  const SharedView shared = shared_vertices(mesh_);
  // A child in its parent's slot has no more shared corners than that had.
  const auto first = static_cast<Index>(std::exchange(known_cells_, cells.size()));
  const Buffer<Index> found = select(device, "seam", cells.size() - first, [=] DEVICE(Index i) {
    return count_bits(shared.corners_of(cells[first + i].vertices)) > 1;
  });
  const Span<const Index> added = found.view();
  const Span<const Index> old = cells_.view();
  cells_ = tabulate<Index>(device, "seam", old.size() + added.size(), [=] DEVICE(Index i) {
    return i < old.size() ? old[i] : first + added[i - old.size()];
  });

  const Span<const Index> listed = cells_.view();
  Buffer<Index> result = all_ones<Index>(device, edges.keys.size());
  const Span<Index> holders = result.span();
  for_each(device, "seam", listed.size(), [=] DEVICE(Index i) {
    const Simplex vertices = cells[listed[i]].vertices;
    const Corners corners = shared.corners_of(vertices);
    for (int k = 0; k < 6; ++k) {
      if ((corners_of_edge(k) & ~corners) != 0) continue;
      const Index edge = edges.find(subsimplex(vertices, corners_of_edge(k)));
      if (edge != no_index) atomic_min(holders[edge], listed[i]);
    }
  });
  return result;
}

void Seam::add_echoes(Buffer<Split>& splits, const MeasureView& measure, BisectionView state) {
  Device& device = mesh_.device;
  const SharedView shared = shared_vertices(mesh_);
  const Span<const Split> own = splits.view();
  const Buffer<Index> listed = select(device, "seam", own.size(), [=] DEVICE(Index i) {
    return own[i].bucket_size > 0 && shared.has(own[i].support);
  });
  offered_ = gather(device, own, listed.view()).to_host();
  // One that loses its nomination gives up, or two could beat each other in turn for ever.
  votes_.clear();
  for (const Split& split : offered_) votes_[ends_of(split.support)] = Vote::never;
  std::vector<Edge> edges;
  for (const auto& vote : votes_) edges.push_back(vote.first);

  const std::vector<Edge> asked = mesh_.peers->offer(edges);
  if (asked.empty()) return;
  const SimplexTable table = table_of(device, asked);
  const Buffer<Index> cells = find_cells(table.view());
  const Buffer<Split> echoes =
      answer_requests(device, mesh_.view(), measure, state, table.view().keys, cells.view());
  const std::vector<Index> holders = cells.to_host();
  const std::vector<Split> answers = echoes.to_host();
  for (size_t i = 0; i < asked.size(); ++i) {
    if (holders[i] != no_index)
      votes_[asked[i]] = answers[i].cell == waiting_echo ? Vote::waits : Vote::never;
  }
  splits = concatenated(device, own, echoes.view());
}

Buffer<Index> Seam::confirm(Span<const Split> splits, Span<const Index> winners,
                            BisectionView state, Span<Index> any_stuck) {
  Device& device = mesh_.device;
  const std::map<Edge, Index> won =
      find_between_shared(mesh_, supports_of(device, splits, winners).view());
  for (const auto& winner : won) votes_[winner.first] = Vote::ready;
  mesh_.peers->vote(votes_);

  std::vector<Index> hopeless;
  for (const Split& split : offered_) {
    if (votes_.at(ends_of(split.support)) == Vote::never) hopeless.push_back(split.cell);
  }
  give_up_cells(device, Buffer(device, hopeless).view(), state, any_stuck);

  std::vector<Index> outvoted;
  for (const auto& [edge, position] : won) {
    if (votes_.at(edge) != Vote::ready) outvoted.push_back(position);
  }
  Buffer<Byte> stays = all_ones<Byte>(device, winners.size());
  scatter(device, zeros<Byte>(device, outvoted.size()).view(), Buffer(device, outvoted).view(),
          stays.span());
  return gather(device, winners, flagged_positions(device, stays.view()).view());
}

std::vector<Index> share_midpoints(DeviceMesh& mesh, Span<const Simplex> edges) {
  if (!mesh.is_in_step()) return {};
  std::map<Edge, Index> midpoints = find_between_shared(mesh, edges);
  for (auto& midpoint : midpoints) midpoint.second += static_cast<Index>(mesh.points.size());
  return mesh.peers->share(midpoints);
}

}  // namespace tetrefine::BACKEND
