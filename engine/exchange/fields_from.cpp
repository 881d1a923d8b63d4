// Taking the fields of another mesh. See `Mesh::fields_from`.

#include <algorithm>
#include <unordered_map>

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/check_data.hpp"
#include "engine/exchange/fields.hpp"
#include "kernels/device/words.hpp"
#include "kernels/fields/cell_soup.hpp"
#include "kernels/fields/kinds.hpp"
#include "kernels/surface/written_digits.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Whether a field says something of a place, and not just of its own mesh's items.
bool describes_places(const Field& field) {
  constexpr std::array records{"nset:",  "nsurface:", "elset:",      "order:",      "deck:",
                               "medit:", "gmsh:",     "vtkOriginal", "vtkGhostType"};
  return field.kind != FieldKind::ids && field.kind != FieldKind::diagnostic &&
         !is_named_as_ids(field.name) &&
         std::ranges::none_of(records, [&](const char* r) { return field.name.starts_with(r); });
}

Box box_round(const std::vector<Point>& points) {
  Box box;
  for (const Point& point : points) box.add(box_of(point));
  return box;
}

std::string extent_in_words(const Box& box) {
  return in_words(box.low) + " to " + in_words(box.high);
}

/// For each vertex, the other mesh's node of the same number, or else position, if that is at its
/// place; or `no_index`. Unless nearly all such nodes are, the few are so by chance.
std::vector<Index> match_nodes(const MeshData& own, const MeshData& other, double rounding) {
  const size_t count = own.vertices.size();
  std::vector<Index> matches(count);
  const auto match_by = [&](const auto& candidate_of) {
    size_t candidates = 0;
    size_t matched = 0;
    for (Index vertex = 0; vertex < count; ++vertex) {
      const Index node = candidate_of(vertex);
      const bool is_there =
          node != no_index && length(own.vertices[vertex] - other.vertices[node]) <= rounding;
      matches[vertex] = is_there ? node : no_index;
      candidates += node != no_index ? 1 : 0;
      matched += is_there ? 1 : 0;
    }
    return 100 * matched > 99 * candidates;
  };
  if (!own.vertex_numbers.empty() && !other.vertex_numbers.empty()) {
    std::unordered_map<std::int64_t, Index> number_to_node(other.vertices.size());
    for (Index i = 0; i < other.vertices.size(); ++i) number_to_node[other.vertex_numbers[i]] = i;
    const auto by_number = [&](Index vertex) -> Index {
      const auto found = number_to_node.find(own.vertex_numbers[vertex]);
      return found == number_to_node.end() ? Index{no_index} : found->second;
    };
    if (match_by(by_number)) return matches;
  }
  if (match_by([&](Index i) { return i < other.vertices.size() ? i : Index{no_index}; }))
    return matches;
  return std::vector(count, Index{no_index});
}

/// The cells that have a volume: the tetrahedra, and then the other blocks.
std::vector<SoupBlock> solid_blocks(const MeshData& mesh) {
  std::vector<SoupBlock> blocks{
      {CellShape::tetrahedron, mesh.nodes_per_element(3), mesh.cells.nodes}};
  for (const OtherCells& block : mesh.others) {
    if (block.dimension() == 3)
      blocks.push_back({block.shape, block.nodes_per_cell, block.elements.nodes});
  }
  return blocks;
}

std::vector<Point> centroids_of(const std::vector<Point>& points, const SoupBlock& block) {
  const size_t corners = OtherCells{block.shape}.corner_count();
  std::vector<Point> centroids(block.nodes.size() / block.nodes_per_cell);
  for (size_t cell = 0; cell < centroids.size(); ++cell) {
    Point sum{};
    for (size_t k = 0; k < corners; ++k)
      sum = sum + points[block.nodes[cell * block.nodes_per_cell + k]];
    centroids[cell] = (1 / static_cast<double>(corners)) * sum;
  }
  return centroids;
}

/// A field of the tetrahedra, continued over the other solid blocks. Those that lack it have none.
Field over_solid_blocks(const MeshData& mesh, Field field) {
  const auto extend = [&]<class T>(std::vector<T>& values) {
    for (const OtherCells& block : mesh.others) {
      if (block.dimension() != 3) continue;
      const size_t length = values.size() + block.size() * field.width;
      for (const Field& part : block.elements.fields) {
        const auto* more = std::get_if<std::vector<T>>(&part.values);
        if (more != nullptr && part.name == field.name && part.width == field.width)
          values.insert(values.end(), more->begin(), more->end());
      }
      values.resize(length, std::numeric_limits<T>::quiet_NaN());
    }
  };
  std::visit(extend, field.values);
  return field;
}

/// Where the vertices lie in the other mesh.
struct VertexPlaces {
  VertexRows rows;
  size_t in_cells = 0;
  size_t far = 0;
  double largest_distance = 0;
};

/// The rows of the matched vertices, and in between, in their order, those that were `found`.
VertexRows merge_rows(Device& device, Span<const Index> matches, Span<const Index> unmatched,
                      RowsView found) {
  const size_t width = found.width;
  VertexRows rows{static_cast<Index>(width), all_ones<Index>(device, width * matches.size()),
                  zeros<double>(device, width * matches.size())};
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  for_each(device, "match", matches.size(), [=] DEVICE(Index i) {
    sources[i * width] = matches[i];
    weights[i * width] = 1;
  });
  for_each(device, "match", unmatched.size(), [=] DEVICE(Index i) {
    for (size_t k = 0; k < width; ++k) {
      sources[unmatched[i] * width + k] = found.sources[i * width + k];
      weights[unmatched[i] * width + k] = found.weights[i * width + k];
    }
  });
  return rows;
}

/// Vertices in no solid cell, such as reference nodes, may lie anywhere.
VertexPlaces place_vertices(DeviceMesh& mesh, const MeshData& own, const CellSoup& soup,
                            const std::vector<Index>& matches, double own_size) {
  Device& device = mesh.device;
  std::vector<Point> sides = own.vertices;
  std::vector<bool> is_in_cell(sides.size());
  for (const SoupBlock& block : solid_blocks(own)) {
    const std::vector<Point> centroids = centroids_of(own.vertices, block);
    for (size_t i = 0; i < block.nodes.size(); ++i) {
      sides[block.nodes[i]] = centroids[i / block.nodes_per_cell];
      is_in_cell[block.nodes[i]] = true;
    }
  }
  std::vector<Index> unmatched;
  for (Index i = 0; i < matches.size(); ++i) {
    if (matches[i] == no_index) unmatched.push_back(i);
  }
  const Buffer<Index> sought(device, unmatched);
  const SoupPlaces found =
      soup.find(gather(device, mesh.points.view(), sought.view()).view(),
                gather(device, Buffer(device, sides).view(), sought.view()).view());

  VertexPlaces places{
      merge_rows(device, Buffer(device, matches).view(), sought.view(), found.rows.view()),
      static_cast<size_t>(std::count(is_in_cell.begin(), is_in_cell.end(), true))};
  const std::vector<double> distances = found.distances.to_host();
  const std::vector<double> sizes = found.sizes.to_host();
  for (size_t i = 0; i < unmatched.size(); ++i) {
    if (!is_in_cell[unmatched[i]]) continue;
    places.largest_distance = std::max(places.largest_distance, distances[i]);
    // The facets of a curved surface miss it by far less.
    if (distances[i] > std::min(sizes[i] / 2, own_size / 10)) ++places.far;
  }
  return places;
}

void judge_overlap(const VertexPlaces& places, const Box& own, const Box& other,
                   std::vector<std::string>& warnings) {
  const std::string spans = "The mesh spans " + extent_in_words(own) + ",\nand the other " +
                            extent_in_words(other) + ". Check their units and origins";
  const std::string far = std::to_string(places.far) + " of " + std::to_string(places.in_cells) +
                          " vertices lie far outside the mesh that has the fields";
  if (10 * places.far > 9 * places.in_cells) throw InvalidInput(far + ".\n" + spans);
  if (100 * places.far > places.in_cells) {
    warnings.push_back(far + ", and take its nearest values.\n" + spans);
  } else if (20 * length(own.extent()) < length(other.extent())) {
    warnings.push_back("the mesh is a very small part of the one that has the fields.\n" + spans);
  }
}

/// Those that can be taken. A sum stays only if each item takes its own value.
std::vector<Field> fields_to_take(const std::vector<Field>& fields, bool has_same_items,
                                  std::vector<std::string>& warnings) {
  std::vector<Field> taken;
  for (const Field& field : fields) {
    if (!describes_places(field)) continue;
    if (field.kind != FieldKind::extensive || has_same_items) {
      taken.push_back(field);
    } else {
      warnings.push_back("the extensive field '" + field.name +
                         "' is left out: the meshes differ, so its sum would not stay");
    }
  }
  return taken;
}

/// In a file, one array spans the elements of every dimension, so no part of an old one may stay.
void drop_stored_fields(DeviceMesh& mesh, const std::string& name) {
  for (int dimension = 0; dimension < 3; ++dimension) {
    std::erase_if(mesh.attributes(dimension).fields(),
                  [&](const DeviceField& field) { return field.name == name; });
  }
}

/// The values of the other mesh's cells at the centroids of a block.
Attributes sample_cells(Device& device, const CellSoup& soup, const Attributes& values,
                        const MeshData& own, const SoupBlock& block) {
  const Buffer<Point> centroids(device, centroids_of(own.vertices, block));
  return values.gathered(soup.find(centroids.view()).cells.view());
}

void take_cell_fields(DeviceMesh& mesh, const MeshData& own, const CellSoup& soup,
                      const Attributes& values) {
  Device& device = mesh.device;
  Attributes on_cells = sample_cells(device, soup, values, own, solid_blocks(own).front());
  for (size_t i = 0; i < own.others.size(); ++i) {
    const OtherCells& old = own.others[i];
    OtherCells block = *mesh.others[i].block;
    for (const DeviceField& taken : values.fields())
      std::erase_if(block.elements.fields, [&](const Field& f) { return f.name == taken.name; });
    if (old.dimension() == 3) {
      const SoupBlock cells{old.shape, old.nodes_per_cell, old.elements.nodes};
      for (Field& field : sample_cells(device, soup, values, own, cells).fields_to_host())
        block.elements.fields.push_back(std::move(field));
    }
    mesh.others[i].block = std::make_shared<const OtherCells>(std::move(block));
  }
  for (DeviceField& field : on_cells.fields()) {
    drop_stored_fields(mesh, field.name);
    install_field(mesh, Domain::cells, std::move(field));
  }
}

size_t count_solid_cells(const MeshData& mesh) {
  size_t count = 0;
  for (const SoupBlock& block : solid_blocks(mesh))
    count += block.nodes.size() / block.nodes_per_cell;
  return count;
}

}  // namespace

TakenFields fields_from(DeviceMesh& mesh, const MeshData& own, const MeshData& other) {
  Device& device = mesh.device;
  const Device::Phase phase(device, "fields from");
  if (std::ranges::max(other.cells.nodes) >= other.vertices.size())
    throw InvalidInput("a cell of the other mesh has a vertex that is not there");
  const Buffer<Point> points(device, other.vertices);
  check_coordinates(device, points.view(), [&](Index i) { return detail::vertex_name(other, i); });

  const Box own_box = box_round(own.vertices);
  const Box other_box = box_round(other.vertices);
  const double reach =
      std::max(largest_coordinate(other_box.low), largest_coordinate(other_box.high));
  const double rounding =
      2 * std::max({written_rounding(device, points.view(), reach),
                    written_rounding(device, mesh.points.view(), reach),
                    reach * std::max({own.coordinate_epsilon, other.coordinate_epsilon, 1e-12})});
  const std::vector<Index> matches = match_nodes(own, other, rounding);

  TakenFields taken{.matched_vertices =
                        matches.size() - std::ranges::count(matches, Index{no_index})};
  const bool has_same_nodes =
      taken.matched_vertices == matches.size() && matches.size() == other.vertices.size();
  const size_t cell_count = count_solid_cells(other);
  const std::vector<Field> on_nodes =
      fields_to_take(other.point_fields, has_same_nodes, taken.warnings);
  std::vector<Field> on_cells = fields_to_take(
      other.cells.fields, has_same_nodes && cell_count == count_solid_cells(own), taken.warnings);
  if (on_nodes.empty() && on_cells.empty()) {
    throw InvalidInput(taken.warnings.empty() ? "it has no fields to take" : taken.warnings[0]);
  }

  const CellSoup soup(device, points.view(), solid_blocks(other), rounding);
  const VertexPlaces places = place_vertices(mesh, own, soup, matches, length(own_box.extent()));
  judge_overlap(places, own_box, other_box, taken.warnings);
  // Less is the rounding of a place inside.
  taken.largest_distance = places.largest_distance > 1e-12 * reach ? places.largest_distance : 0;

  Attributes on_vertices = Attributes(device, points.size(), on_nodes).interpolated(places.rows);
  for (Field& field : on_cells) {
    taken.cell_fields.push_back(field.name);
    field = over_solid_blocks(other, std::move(field));
  }
  if (!on_cells.empty()) take_cell_fields(mesh, own, soup, {device, cell_count, on_cells});
  for (DeviceField& field : on_vertices.fields()) {
    taken.point_fields.push_back(field.name);
    install_field(mesh, Domain::vertices, std::move(field));
  }
  return taken;
}

}  // namespace tetrefine::BACKEND
