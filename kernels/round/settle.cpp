#include "kernels/round/settle.hpp"

#include "kernels/fields/remap.hpp"
#include "kernels/mesh/copy.hpp"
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

DeviceMesh settled_copy(DeviceMesh& mesh) {
  DeviceMesh copy = copy_of(mesh);
  settle(copy);
  if (mesh.needs_remapping) remap_fields(copy, *mesh.journal);
  return copy;
}

}  // namespace tetrefine::BACKEND
