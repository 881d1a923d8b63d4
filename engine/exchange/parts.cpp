// What a part has beside its `MeshData`.

#include "engine/exchange/exchange.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/query/node_lists.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The caller drops it at any time, so it takes a turn to go.
struct SharedSurface {
  std::shared_ptr<Device> device;
  std::shared_ptr<Surface> surface;

  ~SharedSurface() {
    const std::lock_guard turn(*device);
    surface.reset();
  }
};

StoredSimplices upload_lining(Device& device, const Elements& elements, size_t corners) {
  std::vector<Simplex> simplices(elements.tags.size(), {no_index, no_index, no_index, no_index});
  for (size_t i = 0; i < elements.nodes.size(); ++i)
    simplices[i / corners].values[i % corners] = elements.nodes[i];
  Attributes attributes(device, simplices.size());
  attributes[Label::tag] = {device, elements.tags};
  StoredSimplices list(device, {device, simplices}, std::move(attributes));
  list.has_strays = false;
  return list;
}

}  // namespace

void make_part(DeviceMesh& mesh, const detail::Part& part) {
  Device& device = mesh.device;
  mesh.peers = part.peers;
  mesh.vertex_attributes[Label::shared] = zeros<Index>(device, mesh.points.size());
  flag_shared(mesh, part.shared_vertices);
  if (!part.lining.surface) return;
  mesh.lining = {upload_lining(device, part.lining.facets, 3),
                 upload_lining(device, part.lining.ridges, 2),
                 static_cast<SharedSurface*>(part.lining.surface.get())->surface};
  mesh.vertex_attributes[Label::landing] = {device, part.lining.landings};
}

detail::HostLining download_lining(DeviceMesh& mesh) {
  if (!mesh.lining) return {};
  const auto elements_of = [&](const StoredSimplices& list, int dimension) -> Elements {
    return {list_stored_nodes(mesh, list, dimension).to_host(),
            list.attributes[Label::tag].to_host()};
  };
  const auto shared = std::make_shared<SharedSurface>();
  shared->device = mesh.device.shared_from_this();
  shared->surface = mesh.lining->surface;
  return {shared, elements_of(mesh.lining->ridges, 1), elements_of(mesh.lining->facets, 2),
          mesh.vertex_attributes[Label::landing].to_host()};
}

}  // namespace tetrefine::BACKEND
