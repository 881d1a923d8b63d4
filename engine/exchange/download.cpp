// From the mesh on the device to `MeshData`.

#include "engine/exchange/exchange.hpp"
#include "kernels/fields/materials.hpp"
#include "kernels/fields/numbering.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/query/node_lists.hpp"
#include "kernels/twins/periods.hpp"

namespace tetrefine::BACKEND {
namespace {

Elements download_stored(const DeviceMesh& mesh, const StoredSimplices& stored, int dimension) {
  const Buffer<Index> nodes = list_stored_nodes(mesh, stored, dimension);
  return {.nodes = nodes.to_host(),
          .tags = stored.attributes[Label::tag].to_host(),
          .fields = stored.attributes.fields_to_host()};
}

/// New items are numbered on from the highest number.
void download_numbers(const DeviceMesh& mesh, const MeshData& given, MeshData& data) {
  const auto numbers_of = [&](const Attributes& items, const std::vector<std::int64_t>& old,
                              std::int64_t& highest, const char* noun) {
    return carry_numbers(mesh.device, items[Label::first_position].view(), old, highest, noun)
        .to_host();
  };
  Provenance provenance = given.provenance;
  data.vertex_numbers = numbers_of(mesh.vertex_attributes, given.vertex_numbers,
                                   provenance.highest_vertex_number, "node");
  const std::array elements{&mesh.tagged_points.attributes, &mesh.lines.attributes,
                            &mesh.triangles.attributes, &mesh.cell_attributes};
  for (int dimension = 3; dimension >= 0; --dimension) {
    data.elements(dimension).numbers =
        numbers_of(*elements.at(dimension), given.elements(dimension).numbers,
                   provenance.highest_element_number, "element");
  }
  for (OtherCells& block : data.others) {
    if (given.provenance.numbers_are_positions) block.elements.numbers = {};
    for (std::int64_t& number : block.elements.numbers) {
      if (number == CarriedCells::unnumbered) number = ++provenance.highest_element_number;
    }
  }
}

std::vector<Index> download_inserted(const DeviceMesh& mesh) {
  const Span<const Index> fates = mesh.vertex_attributes[Label::fate].view();
  return select(mesh.device, "inserted", fates.size(),
                [=] DEVICE(Index vertex) { return fates[vertex] == fate::inserted; })
      .to_host();
}

/// They come first, unless renumbering has mixed them with later ones.
size_t count_cloud_vertices(const DeviceMesh& mesh) {
  const Span<const Index> all = mesh.vertex_attributes[Label::fate].view();
  if (all.empty()) return 0;
  const Index first_free =
      find_first(mesh.device, "inserted", all.size(), [=] DEVICE(Index i) { return all[i] == 0; });
  const Span<const Index> fates = all.subspan(0, std::min<size_t>(first_free, all.size()));
  const Index later = find_first(mesh.device, "inserted", fates.size(), [=] DEVICE(Index i) {
    return fates[fates.size() - 1 - i] == fate::of_cloud;
  });
  return later == no_index ? 0 : fates.size() - later;
}

}  // namespace

MeshData download_mesh(DeviceMesh& mesh, const MeshData& host_part) {
  MeshData data = download_rest(mesh, host_part);
  data.vertices = mesh.points.to_host();
  data.cells.nodes = list_cell_nodes(mesh, 0, mesh.cells.size()).to_host();
  return data;
}

MeshData download_rest(DeviceMesh& mesh, const MeshData& host_part) {
  MeshData data{.order = mesh.edge_nodes.empty() ? 1 : 2,
                .tags = mesh.tag_list.tags,
                .groups = mesh.tag_list.groups,
                .coordinate_epsilon = mesh.coordinate_epsilon,
                .inserted_vertices = download_inserted(mesh),
                .provenance = host_part.provenance};
  data.provenance.cloud_vertices = count_cloud_vertices(mesh);
  data.point_fields = mesh.vertex_attributes.fields_to_host();
  data.cells.tags = mesh.tag_list.zone_to_tag.empty() ? mesh.cell_attributes[Label::tag].to_host()
                                                      : tags_of_cells(mesh).to_host();
  data.cells.fields = mesh.cell_attributes.fields_to_host();
  data.triangles = download_stored(mesh, mesh.triangles, 2);
  data.lines = download_stored(mesh, mesh.lines, 1);
  data.points = download_stored(mesh, mesh.tagged_points, 0);
  for (const auto& [block, nodes] : mesh.others)
    data.others.emplace_back(*block).elements.nodes = nodes.to_host();
  data.periods = list_periods(mesh);
  download_numbers(mesh, host_part, data);
  return data;
}

void download_vertices(const DeviceMesh& mesh, size_t first, std::span<Point> vertices) {
  mesh.device.download(vertices.data(), mesh.points.data() + first, vertices.size_bytes());
}

void download_cell_nodes(const DeviceMesh& mesh, size_t first, std::span<Index> nodes) {
  const Buffer<Index> listed =
      list_cell_nodes(mesh, first, nodes.size() / nodes_per_element(mesh, 3));
  mesh.device.download(nodes.data(), listed.data(), listed.bytes());
}

History download_history(const DeviceMesh& mesh) {
  return {mesh.cell_attributes[Label::origin].to_host(),
          mesh.cell_attributes[Label::round].to_host(),
          mesh.vertex_attributes[Label::round].to_host(),
          mesh.vertex_attributes[Label::bucket_size].to_host()};
}

}  // namespace tetrefine::BACKEND
