#include "kernels/mesh/copy.hpp"

namespace tetrefine::BACKEND {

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

}  // namespace tetrefine::BACKEND
