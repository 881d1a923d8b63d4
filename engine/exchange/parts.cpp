// What a part has beside its `MeshData`.

#include "engine/exchange/exchange.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/query/node_lists.hpp"
#include "kernels/surface/excerpt.hpp"

namespace tetrefine::BACKEND {
namespace {

template <class T>
std::vector<std::byte> to_bytes(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

class ResidentShare final : public detail::SurfaceShare {
 public:
  ResidentShare(Device& device, std::shared_ptr<Surface> surface)
      : device_(device.shared_from_this()),
        surface_(std::move(surface)),
        contents_(contents_of(*surface_)) {}
  /// The caller drops it at any time, so it takes a turn to go.
  ~ResidentShare() override {
    const std::lock_guard turn(*device_);
    surface_.reset();
  }

  [[nodiscard]] const std::shared_ptr<Surface>& surface() const { return surface_; }
  [[nodiscard]] size_t facet_count() const override { return surface_->reference().facets.size(); }

  /// Between the whole's numbers of their patches and this share's.
  [[nodiscard]] Elements with_own_patches(Elements facets) const {
    for (Index& patch : facets.tags) patch = contents_->position_of(patch);
    return facets;
  }
  [[nodiscard]] Elements with_whole_patches(Elements facets) const {
    for (Index& patch : facets.tags) patch = contents_->facets[patch].number;
    return facets;
  }

  [[nodiscard]] Bytes excerpt(const std::vector<Point>& vertices, const Elements& ridges,
                              const Elements& facets) const override {
    std::vector<Piece> pieces;
    const auto add = [&](const Elements& elements, size_t corners) {
      for (size_t i = 0; i < elements.tags.size(); ++i) {
        const auto at = [&](size_t k) { return vertices[elements.nodes[corners * i + k]]; };
        pieces.push_back({{at(0), at(1), at(corners - 1)}, elements.tags[i]});
      }
    };
    add(ridges, 2);
    add(with_own_patches(facets), 3);
    if (pieces.empty()) return {};
    const Excerpt found =
        excerpt_for(*device_, *surface_, *contents_, Buffer(*device_, pieces).view());
    return {to_bytes(found.facets), to_bytes(found.arcs)};
  }

  [[nodiscard]] std::shared_ptr<const SurfaceShare> from(const Bytes& excerpts) const override {
    Excerpt joined{detail::from_bytes<Excerpt::FacetEntry>(excerpts[0]),
                   detail::from_bytes<Excerpt::ArcEntry>(excerpts[1])};
    return std::make_shared<ResidentShare>(*device_,
                                           surface_from(*device_, *surface_, std::move(joined)));
  }

 private:
  std::shared_ptr<Device> device_;
  std::shared_ptr<Surface> surface_;
  std::shared_ptr<const Excerpt> contents_;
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
  const auto& share = static_cast<const ResidentShare&>(*part.lining.surface);
  mesh.lining = {upload_lining(device, share.with_own_patches(part.lining.facets), 3),
                 upload_lining(device, part.lining.ridges, 2), share.surface()};
  mesh.vertex_attributes[Label::landing] = {device, part.lining.landings};
}

detail::HostLining download_lining(DeviceMesh& mesh) {
  if (!mesh.lining) return {};
  const auto elements_of = [&](const StoredSimplices& list, int dimension) -> Elements {
    return {list_stored_nodes(mesh, list, dimension).to_host(),
            list.attributes[Label::tag].to_host()};
  };
  const auto share = std::make_shared<ResidentShare>(mesh.device, mesh.lining->surface);
  return {share, elements_of(mesh.lining->ridges, 1),
          share->with_whole_patches(elements_of(mesh.lining->facets, 2)),
          mesh.vertex_attributes[Label::landing].to_host()};
}

}  // namespace tetrefine::BACKEND
