#include "kernels/round/commit.hpp"

#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/mesh/second_order.hpp"

namespace tetrefine::BACKEND {
namespace {

void record_cell_history(DeviceMesh& mesh, const CellEdit& edit) {
  const Span<Index> rounds = mesh.cell_attributes[Label::round].span();
  if (rounds.empty()) return;
  const Index round = mesh.round;
  const bool are_all = edit.kind == CellEdit::Kind::split_all;
  for_each(mesh.device, "history", are_all ? rounds.size() : edit.slots.size(),
           [=] DEVICE(Index i) { rounds[are_all ? i : edit.slots[i]] = round; });
}

void record_vertex_history(DeviceMesh& mesh, Span<const Index> vertices, BucketsView buckets,
                           Span<const Index> winners) {
  const Span<Index> rounds = mesh.vertex_attributes[Label::round].span();
  const Span<Index> bucket_sizes = mesh.vertex_attributes[Label::bucket_size].span();
  const Index round = mesh.round;
  for_each(mesh.device, "history", rounds.empty() ? 0 : vertices.size(), [=] DEVICE(Index i) {
    rounds[vertices[i]] = round;
    bucket_sizes[vertices[i]] = winners.empty() ? 1 : buckets.ranges[winners[i]].size;
  });
}

void change_vertices(DeviceMesh& mesh, VertexEdit& edit) {
  mesh.change_vertices(std::move(edit.change));
  mesh.edge_nodes.split_edges = std::move(edit.split_edges);
  const Span<const Index> removed = edit.removed.view();
  const Span<Index> fates = mesh.vertex_attributes[Label::fate].span();
  for_each(mesh.device, "mark removed", removed.size(),
           [=] DEVICE(Index i) { fates[removed[i]] = fate::removed; });
  mesh.has_removed_vertices = mesh.has_removed_vertices || !removed.empty();
}

/// The attributes that cannot be written in place, since their sources are overwritten.
std::optional<Attributes> prepare_attributes(const Attributes& cells, const CellEdit& edit) {
  if (edit.kind == CellEdit::Kind::replace) return cells.gathered(edit.sources);
  if (edit.kind == CellEdit::Kind::split_all) return cells.repeated(8);
  return std::nullopt;
}

void change_cells(DeviceMesh& mesh, const CellEdit& edit, std::optional<Attributes>& prepared) {
  using enum CellEdit::Kind;
  if (edit.kind == replace) mesh.cell_attributes.overwrite(edit.slots, *prepared, edit.count);
  if (edit.kind == split_all) mesh.cell_attributes = std::move(*prepared);
  record_cell_history(mesh, edit);
  if (edit.kind == split) mesh.cell_attributes.append_copies(edit.sources);

  mesh.has_gaps = mesh.has_gaps || edit.kind == replace;
  mesh.known_gaps += edit.new_gaps;
  mesh.pinched_edges_are_stale = mesh.pinched_edges_are_stale || edit.kind != move;
  if (!mesh.journal || mesh.journal->is_bending) return;
  if (edit.kind == replace || edit.kind == move) mesh.journal->only_splits_cells = false;
  mesh.needs_remapping = !mesh.journal->only_splits_cells && !mesh.journal->old_values.empty();
}

}  // namespace

void commit(DeviceMesh& mesh, Edit edit, const std::function<void()>& write) {
  const bool is_in_place = edit.cells.kind != CellEdit::Kind::split_all;
  if (!edit.vertices.removed.empty()) fates_of(mesh);
  mesh.reserve_with_slack(mesh.points.size() + edit.vertices.change.appended_count(),
                          is_in_place ? edit.cells.count : 0);
  std::optional<Attributes> prepared = prepare_attributes(mesh.cell_attributes, edit.cells);

  ++mesh.revision;
  ++mesh.round;
  change_vertices(mesh, edit.vertices);
  if (is_in_place) mesh.cells.resize(edit.cells.count);
  write();
  change_cells(mesh, edit.cells, prepared);
  record_vertex_history(mesh, edit.put_in, edit.buckets, edit.winners);
  for (size_t k = 0; k < mesh.edited_list_count(); ++k)
    edit.stored[k].apply(mesh.device, mesh.edited_list(k));
  // The round is whole without these, and if they fail, settling the mesh adds them.
  add_missing_edge_nodes(mesh);
}

void start_history(DeviceMesh& mesh) {
  Device& device = mesh.device;
  std::array labels{sequence(device, mesh.cells.size()), zeros<Index>(device, mesh.cells.size()),
                    zeros<Index>(device, mesh.points.size()),
                    zeros<Index>(device, mesh.points.size())};
  mesh.cell_attributes[Label::origin] = std::move(labels[0]);
  mesh.cell_attributes[Label::round] = std::move(labels[1]);
  mesh.vertex_attributes[Label::round] = std::move(labels[2]);
  mesh.vertex_attributes[Label::bucket_size] = std::move(labels[3]);
  mesh.round = 0;
}

}  // namespace tetrefine::BACKEND
