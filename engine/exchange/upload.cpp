// From the caller's mesh to the mesh on the device.

#include <array>
#include <map>

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/check_data.hpp"
#include "engine/exchange/defects.hpp"
#include "engine/exchange/exchange.hpp"
#include "kernels/fields/kinds.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/mesh/second_order.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/query/strays.hpp"
#include "kernels/twins/periods.hpp"
#include "kernels/twins/twins.hpp"

namespace tetrefine::BACKEND {
namespace {

constexpr std::array<const char*, 4> element_names{"points", "lines", "triangles", "cells"};

/// The elements of one dimension, as they are given.
struct GivenElements {
  MatrixView nodes;
  Attributes attributes;
};

/// `names` has the numbers for messages.
Borrowed<Index> borrow_nodes(Device& device, const MatrixView& given, int dimension,
                             size_t vertex_count, const MeshData& names) {
  Borrowed<Index> borrowed(device, given, std::string("the ") + element_names.at(dimension));
  const Span<const Index> nodes = borrowed.view();
  const size_t width = given.columns;
  const Index stray = find_first(device, "validate", given.rows, [=] DEVICE(Index i) {
    bool found = false;
    for (size_t k = 0; k < width; ++k) found = found || nodes[i * width + k] >= vertex_count;
    return found;
  });
  if (stray == no_index) return borrowed;
  const std::vector<Index> row = copy_of(device, nodes.subspan(stray * width, width)).to_host();
  const Index highest = *std::max_element(row.begin(), row.end());
  throw InvalidInput(detail::element_name(names, dimension, stray) + " has vertex " +
                     std::to_string(highest) + ", but there are only " +
                     std::to_string(vertex_count) + " vertices" +
                     (highest == vertex_count ? ", which count from 0" : ""));
}

/// Reads the corners of elements from their nodes.
struct CornersOf {
  Span<const Index> nodes;
  size_t width;
  int dimension;

  DEVICE Simplex operator()(Index element) const {
    const auto at = [&](int k) { return k <= dimension ? nodes[element * width + k] : no_index; };
    return {at(0), at(1), at(2), at(3)};
  }
};

/// `elements` are by dimension.
DeviceMesh put_together(Device& device, Buffer<Point> points, Attributes vertex_attributes,
                        std::array<GivenElements, 4> elements, const MeshData& names) {
  const size_t vertex_count = points.size();
  std::array<Borrowed<Index>, 4> nodes;
  for (int dimension = 3; dimension >= 0; --dimension) {
    nodes[dimension] =
        borrow_nodes(device, elements[dimension].nodes, dimension, vertex_count, names);
  }
  const auto corners_in = [&](int dimension) {
    return CornersOf{nodes[dimension].view(), elements[dimension].nodes.columns, dimension};
  };
  const auto stored = [&](int dimension) -> StoredSimplices {
    return {device,
            tabulate<Simplex>(device, "simplices", elements[dimension].nodes.rows,
                              corners_in(dimension)),
            std::move(elements[dimension].attributes)};
  };
  const CornersOf corners = corners_in(3);
  Buffer<Cell> cells =
      tabulate<Cell>(device, "cells", elements[3].nodes.rows, [=] DEVICE(Index cell) {
        return Cell{corners(cell), {}};
      });
  DeviceMesh mesh{.device = device,
                  .points = std::move(points),
                  .vertex_attributes = std::move(vertex_attributes),
                  .cells = std::move(cells),
                  .cell_attributes = std::move(elements[3].attributes),
                  .triangles = stored(2),
                  .lines = stored(1),
                  .tagged_points = stored(0),
                  .coordinate_epsilon = names.coordinate_epsilon,
                  .tag_list = {names.tags, names.groups}};
  if (names.order == 2) {
    mesh.edge_nodes = collect_edge_nodes(
        device, {nodes[1].view(), nodes[2].view(), nodes[3].view()}, vertex_count);
  }
  return mesh;
}

GivenElements elements_of_data(Device& device, const MeshData& data, int dimension) {
  const Elements& elements = data.elements(dimension);
  const size_t count = data.element_count(dimension);
  GivenElements given{{elements.nodes.data(), count, data.nodes_per_element(dimension)},
                      {device, count, elements.fields}};
  given.attributes[Label::tag] = {device, elements.tags};
  return given;
}

/// The tag of each element with one of these `regions`. New tags are appended to `tag_to_region`.
Buffer<Index> tags_for_regions(Device& device, Span<const std::int64_t> regions,
                               std::vector<std::int64_t>& tag_to_region) {
  std::map<std::int64_t, Index> region_to_tag;
  for (Index tag = 0; tag < tag_to_region.size(); ++tag) region_to_tag[tag_to_region[tag]] = tag;
  const Groups groups = group_by_value(device, regions);
  std::vector<Index> group_to_tag;
  for (const std::int64_t region : groups.keys.to_host()) {
    const auto [entry, is_new] = region_to_tag.emplace(region, tag_to_region.size());
    if (is_new) tag_to_region.push_back(region);
    group_to_tag.push_back(entry->second);
  }
  const Buffer<Index> uploaded(device, group_to_tag);
  const Span<const Index> tags = uploaded.view();
  const Span<const std::int64_t> distinct = groups.keys.view();
  return tabulate<Index>(device, "tags", regions.size(), [=] DEVICE(Index i) {
    return tags[partition_point(distinct.size(),
                                [&](size_t k) { return distinct[k] < regions[i]; })];
  });
}

GivenElements elements_of_arrays(Device& device, int dimension, const MatrixView& nodes,
                                 const MatrixView& regions,
                                 std::vector<std::int64_t>& tag_to_region) {
  const char* items = element_names.at(dimension);
  const MatrixView rows = detail::with_columns(nodes, dimension + 1, std::string("the ") + items);
  detail::check_count(rows.rows, items);
  GivenElements given{rows, {device, rows.rows}};
  if (regions.empty()) return given;
  const std::string name = std::string("the regions of the ") + items;
  const Borrowed<std::int64_t> numbers(device, detail::as_column(regions, rows.rows, items, name),
                                       name);
  given.attributes[Label::tag] = tags_for_regions(device, numbers.view(), tag_to_region);
  return given;
}

/// A file may hold elements that belong to no cell, but in a solver's arrays they are a mistake.
void refuse_strays(DeviceMesh& mesh, const StoredSimplices& stored, int dimension) {
  const Buffer<Byte> flags = find_in_cells(mesh, stored, dimension + 1);
  const Span<const Byte> found = flags.view();
  const SimplexTableView table = stored.table.view();
  const Index stray = find_first(mesh.device, "validate", found.size(), [=] DEVICE(Index i) {
    return found[table.find(table.keys[i])] == 0;
  });
  if (stray == no_index) return;
  throw InvalidInput(detail::element_name({}, dimension, stray) + " is not " +
                     (dimension == 2 ? "a face" : "an edge") + " of any cell");
}

void mark_cloud(DeviceMesh& mesh, size_t count) {
  if (count == 0) return;
  const Span<Index> fates = fates_of(mesh);
  for_each(mesh.device, "inserted", std::min(count, fates.size()),
           [=] DEVICE(Index vertex) { fates[vertex] = fate::of_cloud; });
}

void mark_inserted(DeviceMesh& mesh, const std::vector<Index>& inserted) {
  if (inserted.empty()) return;
  const Buffer<Index> uploaded(mesh.device, inserted);
  const Span<const Index> vertices = uploaded.view();
  const Span<Index> fates = fates_of(mesh);
  for_each(mesh.device, "inserted", vertices.size(),
           [=] DEVICE(Index i) { atomic_store(fates[vertices[i]], fate::inserted); });
}

/// Returns what stays on the host. The items that have numbers there get their positions.
MeshData keep_numbers(DeviceMesh& mesh, const MeshData& data) {
  MeshData kept{.provenance = data.provenance};
  const auto keep = [&](const std::vector<std::int64_t>& numbers, int dimension,
                        std::int64_t& highest) {
    if (!numbers.empty()) {
      mesh.attributes(dimension)[Label::first_position] = sequence(mesh.device, numbers.size(), 1);
      highest = std::max(highest, *std::max_element(numbers.begin(), numbers.end()));
    }
    return numbers;
  };
  kept.vertex_numbers =
      keep(data.vertex_numbers, of_vertices, kept.provenance.highest_vertex_number);
  for (int dimension = 0; dimension <= 3 && !data.provenance.numbers_are_positions; ++dimension) {
    kept.elements(dimension).numbers =
        keep(data.elements(dimension).numbers, dimension, kept.provenance.highest_element_number);
  }
  for (const OtherCells& block : data.others) {
    for (const std::int64_t number : block.elements.numbers)
      kept.provenance.highest_element_number =
          std::max(kept.provenance.highest_element_number, number);
  }
  return kept;
}

Tag tag_of_region(std::int64_t region) {
  if (region != static_cast<std::int32_t>(region)) {
    throw InvalidInput("region " + std::to_string(region) + " does not fit in 32 bits");
  }
  return region == 0 ? Tag{} : Tag{{static_cast<std::int32_t>(region)}};
}

}  // namespace

WholeMesh upload_mesh(Device& device, const MeshData& data, const detail::Part* part) {
  const Device::Phase phase(device, "build");
  const auto elements = [&](int dimension) { return elements_of_data(device, data, dimension); };
  DeviceMesh mesh = put_together(device, {device, data.vertices},
                                 {device, data.vertices.size(), data.point_fields},
                                 {elements(0), elements(1), elements(2), elements(3)}, data);
  if (part != nullptr) make_part(mesh, *part);
  check_and_link(mesh, data);
  count_doubled_faces(mesh);
  for (OtherCells block : data.others) {
    Buffer<Index> nodes(device, std::exchange(block.elements.nodes, {}));
    mesh.others.push_back({std::make_shared<const OtherCells>(std::move(block)), std::move(nodes)});
  }
  for (const Period& period : data.periods)
    add_period(mesh, period, !data.provenance.files.empty());
  settle_kinds(mesh);
  mark_cloud(mesh, data.provenance.cloud_vertices);
  mark_inserted(mesh, data.inserted_vertices);
  MeshData host_part = keep_numbers(mesh, data);
  device.synchronize();
  return {std::move(mesh), std::move(host_part)};
}

WholeMesh mesh_from_arrays(Device& device, const MeshArrays& arrays) {
  const Device::Phase phase(device, "build");
  if (arrays.cells.empty()) throw InvalidInput("the mesh has no tetrahedra");
  const MatrixView vertices = detail::with_columns(arrays.vertices, 3, "the vertices");
  detail::check_count(vertices.rows, "vertices");
  std::vector<std::int64_t> regions;
  std::array elements{
      elements_of_arrays(device, 0, {}, {}, regions),
      elements_of_arrays(device, 1, arrays.lines, arrays.line_regions, regions),
      elements_of_arrays(device, 2, arrays.triangles, arrays.triangle_regions, regions),
      elements_of_arrays(device, 3, arrays.cells, arrays.cell_regions, regions)};
  MeshData names{.coordinate_epsilon = detail::epsilon_of(vertices.scalar)};
  for (const std::int64_t region : regions) names.tags.push_back(tag_of_region(region));
  DeviceMesh mesh = put_together(device, copy_in<Point>(device, vertices, "the vertices"),
                                 {device, vertices.rows}, std::move(elements), names);
  check_and_link(mesh, names);
  count_doubled_faces(mesh);
  refuse_strays(mesh, mesh.triangles, 2);
  refuse_strays(mesh, mesh.lines, 1);
  return {std::move(mesh), {}};
}

}  // namespace tetrefine::BACKEND
