#include "kernels/round/settle.hpp"

#include "kernels/fields/remap.hpp"
#include "kernels/mesh/gaps.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/mesh/second_order.hpp"

namespace tetrefine::BACKEND {
namespace {

void flag_inserted_vertices(DeviceMesh& mesh) {
  if (!mesh.first_inserted) return;
  const Index first = *mesh.first_inserted;
  const Span<Index> fates = fates_of(mesh);
  for_each(mesh.device, "inserted", fates.size() - first, [=] DEVICE(Index i) {
    if (fates[first + i] == 0) fates[first + i] = fate::inserted;
  });
  mesh.first_inserted.reset();
}

}  // namespace

bool is_settled(const DeviceMesh& mesh) {
  return !mesh.has_gaps && !mesh.has_removed_vertices && !mesh.first_inserted &&
         mesh.magnification == 1 && mesh.edge_nodes.split_edges.empty() && !mesh.needs_remapping &&
         mesh.triangles.is_in_order() && mesh.lines.is_in_order() &&
         (!mesh.lining || (mesh.lining->facets.is_in_order() && mesh.lining->ridges.is_in_order()));
}

void compact_elements(DeviceMesh& mesh) {
  close_gaps(mesh);
  for (size_t k = 0; k < mesh.edited_list_count(); ++k) {
    StoredSimplices& list = mesh.edited_list(k);
    if (!list.is_in_order()) list = list.in_order(mesh.device);
  }
}

void compact(DeviceMesh& mesh) {
  compact_elements(mesh);
  flag_inserted_vertices(mesh);
  drop_removed_vertices(mesh);
}

void settle(DeviceMesh& mesh) {
  scale_points(mesh.device, mesh.points.span(), 1 / std::exchange(mesh.magnification, 1));
  compact(mesh);
  add_missing_edge_nodes(mesh);
  if (mesh.needs_remapping) remap_fields(mesh, *mesh.journal);
  mesh.needs_remapping = false;
}

DeviceMesh copy_of(DeviceMesh& mesh) {
  const EdgeNodes& nodes = mesh.edge_nodes;
  EdgeNodes edge_nodes;
  if (!nodes.empty()) {
    edge_nodes = {{mesh.device, copy_of(mesh.device, nodes.view().edges.keys)},
                  nodes.nodes.clone(),
                  nodes.split_edges.clone()};
  }
  std::optional<Lining> lining;
  if (mesh.lining) {
    StoredSimplices facets = mesh.lining->facets.in_order(mesh.device);
    StoredSimplices ridges = mesh.lining->ridges.in_order(mesh.device);
    lining = {std::move(facets), std::move(ridges), mesh.lining->surface};
  }
  std::vector<CarriedCells> others;
  for (const auto& [block, own] : mesh.others) others.push_back({block, own.clone()});
  DeviceMesh copy{.device = mesh.device,
                  .points = mesh.points.clone(),
                  .vertex_attributes = mesh.vertex_attributes.repeated(1),
                  .cells = mesh.cells.clone(),
                  .cell_attributes = mesh.cell_attributes.repeated(1),
                  .triangles = mesh.triangles.in_order(mesh.device),
                  .lines = mesh.lines.in_order(mesh.device),
                  .tagged_points = mesh.tagged_points.in_order(mesh.device),
                  .coordinate_epsilon = mesh.coordinate_epsilon,
                  .tag_list = mesh.tag_list,
                  .edge_nodes = std::move(edge_nodes),
                  .lining = std::move(lining),
                  .others = std::move(others),
                  .periods = mesh.periods,
                  .doubled_faces = mesh.doubled_faces,
                  .peers = mesh.peers,
                  .pinched_edges = {mesh.pinched_edges.edges.clone(), {}},
                  .pinched_edges_are_stale = true,
                  .has_gaps = mesh.has_gaps,
                  .has_removed_vertices = mesh.has_removed_vertices,
                  .first_inserted = mesh.first_inserted,
                  .magnification = mesh.magnification,
                  .revision = mesh.revision};
  return copy;
}

void replace_contents(DeviceMesh& mesh, DeviceMesh&& copy) {
  mesh.points = std::move(copy.points);
  mesh.vertex_attributes = std::move(copy.vertex_attributes);
  mesh.cells = std::move(copy.cells);
  mesh.cell_attributes = std::move(copy.cell_attributes);
  mesh.triangles = std::move(copy.triangles);
  mesh.lines = std::move(copy.lines);
  mesh.tagged_points = std::move(copy.tagged_points);
  mesh.tag_list = std::move(copy.tag_list);
  mesh.edge_nodes = std::move(copy.edge_nodes);
  mesh.lining = std::move(copy.lining);
  mesh.others = std::move(copy.others);
  mesh.doubled_faces = copy.doubled_faces;
  mesh.frozen = {};
  mesh.pinched_edges = std::move(copy.pinched_edges);
  mesh.pinched_edges_are_stale = copy.pinched_edges_are_stale;
  mesh.has_gaps = mesh.has_removed_vertices = mesh.needs_remapping = false;
  mesh.known_gaps = 0;
  mesh.first_inserted.reset();
  mesh.magnification = 1;
}

DeviceMesh settled_copy(DeviceMesh& mesh) {
  DeviceMesh copy = copy_of(mesh);
  settle(copy);
  if (mesh.needs_remapping) remap_fields(copy, *mesh.journal);
  return copy;
}

}  // namespace tetrefine::BACKEND
