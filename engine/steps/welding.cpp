// Welding works on a copy, which takes the mesh's place only once it has proved valid.

#include "engine/steps/welding.hpp"

#include "engine/exchange/defects.hpp"
#include "kernels/check/coincidence.hpp"
#include "kernels/fields/full_lists.hpp"
#include "kernels/fields/kinds.hpp"
#include "kernels/mesh/copy.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/mesh/second_order.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/query/node_lists.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/surface/recovery.hpp"
#include "kernels/twins/twins.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Gives each element the groups of its repeats. `keepers` has the element that stands for each.
void pool_groups(Device& device, const Buffer<Index>& keepers, Buffer<Index>& labels,
                 std::vector<Tag>& tags) {
  if (labels.empty()) return;
  TagFinder finder(tags);
  const std::vector<Index> keeper_of = keepers.to_host();
  std::vector<Index> pooled = labels.to_host();
  for (size_t i = 0; i < pooled.size(); ++i) {
    if (keeper_of[i] == no_index || pooled[keeper_of[i]] == pooled[i]) continue;
    Index& label = pooled[keeper_of[i]];
    label = finder.find(tags[label], tags[pooled[i]].groups);
  }
  labels = {device, pooled};
}

/// Gives each keeper the sums of the extensive values of the items that it stands for.
void pool_sums(Device& device, Span<const Index> keepers, Attributes& items) {
  for (DeviceField& field : items.fields()) {
    if (field.kind != FieldKind::extensive) continue;
    const auto key_of = [=] DEVICE(Index i) -> Index {
      return keepers[i] == no_index ? i : keepers[i];
    };
    const Partition by_keeper = partition_by_key(
        device, tabulate<Index>(device, "weld", keepers.size(), key_of), keepers.size());
    const Span<const Index> members = by_keeper.items.view();
    const Span<const Index> offsets = by_keeper.offsets.view();
    const Span<double> values = std::get<DeviceField::Reals>(field.values).span();
    const size_t width = field.width;
    for_each(device, "weld", keepers.size(), [=] DEVICE(Index keeper) {
      // The keeper is the first of its members.
      for (Index i = offsets[keeper] + 1; i < offsets[keeper + 1]; ++i) {
        for (size_t k = 0; k < width; ++k) {
          double& sum = values[keeper * width + k];
          const double value = values[members[i] * width + k];
          if (value == value) sum = sum == sum ? sum + value : value;
        }
      }
    });
  }
}

/// Leaves out the elements that have collapsed, or have become repeats of earlier ones.
void weld_stored(DeviceMesh& mesh, StoredSimplices& stored, Span<const Index> firsts) {
  Device& device = mesh.device;
  const Span<const Simplex> old = stored.simplices.view();
  const StoredSimplices all(
      device,
      tabulate<Simplex>(device, "weld", old.size(),
                        [=] DEVICE(Index i) { return renumbered(old[i], firsts); }),
      {device, 0});
  const SimplexTableView table = all.table.view();
  const Buffer<Index> listed = tabulate<Index>(device, "weld", old.size(), [=] DEVICE(Index i) {
    const Simplex key = table.keys[i];
    const bool has_collapsed = key[0] == key[1] || (key[1] == key[2] && key[1] != no_index);
    return has_collapsed ? no_index : table.find(key);
  });
  pool_groups(device, listed, stored.attributes[Label::tag], mesh.tag_list.tags);
  const Span<const Index> keepers = listed.view();
  pool_sums(device, keepers, stored.attributes);
  const Buffer<Index> kept =
      select(device, "weld", old.size(), [=] DEVICE(Index i) { return keepers[i] == i; });
  stored = {device, gather(device, all.simplices.view(), kept.view()),
            stored.attributes.gathered(kept.view())};
}

EdgeNodes weld_edge_nodes(const DeviceMesh& mesh, Span<const Index> firsts,
                          Span<const Index> kept) {
  if (mesh.edge_nodes.empty()) return {};
  Device& device = mesh.device;
  const auto merged = [&](const Buffer<Index>& nodes) {
    return gather(device, firsts, nodes.view());
  };
  // In the old numbers, so that a refusal names vertices as the caller knows them.
  const EdgeNodes joined =
      collect_edge_nodes(device,
                         {merged(list_stored_nodes(mesh, mesh.lines, 1)).view(),
                          merged(list_stored_nodes(mesh, mesh.triangles, 2)).view(),
                          merged(list_cell_nodes(mesh, 0, mesh.cells.size())).view()},
                         firsts.size());

  const Buffer<Index> renumbering = inverse_of(device, kept, firsts.size());
  const Span<const Index> numbers = renumbering.view();
  const Span<const Simplex> edges = joined.edges.view().keys;
  return {
      {device, tabulate<Simplex>(device, "weld", edges.size(),
                                 [=] DEVICE(Index i) { return renumbered(edges[i], numbers); })},
      gather<Index>(device, numbers, joined.nodes.view()),
      {}};
}

void weld_cells(DeviceMesh& mesh, Span<const Index> firsts) {
  const Span<Cell> cells = mesh.cells.span();
  for_each(mesh.device, "weld", cells.size(),
           [=] DEVICE(Index i) { cells[i].vertices = renumbered(cells[i].vertices, firsts); });
  // Linking would turn an inverted cell round, and so hide it.
  if (const auto defect = find_inverted(mesh.device, mesh.points.view(), cells))
    refuse(*defect, {});
}

/// A place where a point was inserted stays such a place.
void remove_later_vertices(DeviceMesh& mesh, const Places& places) {
  const Span<Index> fates = fates_of(mesh);
  const Span<const Index> firsts = places.firsts.view();
  const Span<const Index> later = places.later.view();
  for_each(mesh.device, "weld", later.size(), [=] DEVICE(Index i) {
    if (fates[later[i]] == fate::inserted) atomic_store(fates[firsts[later[i]]], fate::inserted);
    fates[later[i]] = fate::removed;
  });
  mesh.has_removed_vertices = true;
  drop_removed_vertices(mesh);
}

}  // namespace

StepResult weld(DeviceMesh& mesh) {
  Places places =
      find_places(mesh.device, mesh.view(), {bounding_box(mesh), mesh.coordinate_epsilon});
  if (places.later.empty()) return {};
  const Span<const Index> firsts = places.firsts.view();

  DeviceMesh welded = settled_copy(mesh);
  welded.journal.emplace();
  welded.lining.reset();
  welded.edge_nodes = {};
  weld_cells(welded, firsts);
  weld_stored(welded, welded.triangles, firsts);
  weld_stored(welded, welded.lines, firsts);
  weld_stored(welded, welded.tagged_points, firsts);
  for (CarriedCells& carried : welded.others)
    carried.nodes = gather(mesh.device, firsts, carried.nodes.view());
  pool_sums(mesh.device, firsts, welded.vertex_attributes);
  remove_later_vertices(welded, places);
  welded.edge_nodes = weld_edge_nodes(mesh, firsts, welded.journal->vertex_changes[0].kept.view());
  check_and_link(welded, {});
  count_doubled_faces(welded);
  // A list on nodes of its own is only now seen to be full.
  thin_full_lists(welded);
  find_boundary_labels(welded);

  mesh.journal->vertex_changes = std::move(welded.journal->vertex_changes);
  welded.lining = std::move(mesh.lining);
  replace_contents(mesh, std::move(welded));
  mesh.journal->stand_ins = std::move(places.firsts);
  ++mesh.revision;
  recover_surface_anew(mesh);
  return {};
}

}  // namespace tetrefine::BACKEND
