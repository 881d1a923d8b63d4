#include "common/mesh/mesh_builder.hpp"

#include <algorithm>
#include <utility>

#include "common/files/limits.hpp"
#include "common/mesh/element_lookup.hpp"
#include "common/mesh/mesh_edits.hpp"
#include "common/mesh/point_checks.hpp"
#include "common/mesh/region_field.hpp"
#include "common/text/text.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io {
namespace {

/// Shares out the values of edge nodes, so that the field keeps its sum without them.
void pass_to_ends(Field& field, std::span<const std::optional<std::array<Index, 2>>> ends) {
  if (const auto* integers = std::get_if<Field::Integers>(&field.values)) {
    field.values = Field::Reals(integers->begin(), integers->end());
    field.stored_as.reset();
  }
  auto& values = std::get<Field::Reals>(field.values);
  const auto width = static_cast<std::size_t>(field.width);
  for (std::size_t i = 0; i < ends.size() * width; ++i) {
    if (!ends[i / width]) continue;
    const double half = std::exchange(values[i], 0) / 2;
    for (const Index end : *ends[i / width]) values[end * width + i % width] += half;
  }
}

}  // namespace

void MeshBuilder::reserve(int dimension, std::size_t count) {
  Elements& elements = mesh_.elements(dimension);
  if (!elements.tags.empty()) return;
  detail::reserve_in_huge_pages(elements.nodes, count * mesh_.nodes_per_element(dimension));
  detail::reserve_in_huge_pages(elements.tags, count);
  detail::reserve_in_huge_pages(elements.numbers, count);
}

void MeshBuilder::add_simplex(int dimension, std::span<const Index> nodes, Index tag,
                              std::int64_t number) {
  const auto corners = static_cast<std::size_t>(dimension) + 1;
  if (options_.linear && dimension > 0 && nodes.size() > corners) {
    constexpr std::array<std::array<int, 2>, 6> ends{
        {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}}};
    flattened_.resize(mesh_.vertices.size());
    for (std::size_t k = corners; k < nodes.size(); ++k) {
      const auto [a, b] = ends.at((k - corners) % (corners * (corners - 1) / 2));
      flattened_[nodes[k]] = {nodes[a], nodes[b]};
    }
    nodes = nodes.first(corners);
  }
  if (!knows_order_ || nodes.size() != mesh_.nodes_per_element(dimension)) {
    check_order(dimension, nodes.size(), number);
  }
  Elements& elements = mesh_.elements(dimension);
  for (const Index node : nodes) elements.nodes.push_back(node);
  elements.tags.push_back(tag);
  elements.numbers.push_back(number);
  listed_.push_back(static_cast<std::uint8_t>(dimension));
}

/// The first element that has edges settles the order of the mesh.
void MeshBuilder::check_order(int dimension, std::size_t node_count, std::int64_t number) {
  const auto corners = static_cast<std::size_t>(dimension) + 1;
  if (!knows_order_ && dimension > 0) {
    mesh_.order = node_count > corners ? 2 : 1;
    knows_order_ = true;
  }
  if (node_count == mesh_.nodes_per_element(dimension)) return;
  const bool is_supported = node_count == corners || node_count == corners * (corners + 1) / 2;
  file_.fail("element {} is a {} with {} nodes, {}; {} keeps only the corners", number,
             simplex_names[corners - 1], node_count,
             is_supported ? "so the mesh mixes first and second order"
                          : "which is neither of first nor of second order",
             the_option("linear"));
}

void MeshBuilder::add_other_shape(std::string_view shape, std::int64_t number) {
  ++other_shapes_[shape];
  skip_element(number);
}

void MeshBuilder::skip_element(std::int64_t number) {
  listed_.push_back(left_out);
  left_out_numbers_.push_back(number);
}

std::vector<std::int64_t> MeshBuilder::listed_numbers() const {
  std::vector<std::int64_t> numbers;
  numbers.reserve(listed_.size());
  std::array<std::size_t, left_out + 1> next{};
  for (const std::uint8_t kind : listed_) {
    const auto& source = kind == left_out ? left_out_numbers_ : mesh_.elements(kind).numbers;
    numbers.push_back(source[next[kind]++]);
  }
  return numbers;
}

Dimensions MeshBuilder::listed_dimension(std::size_t place) const {
  return listed_[place] == left_out ? Dimensions() : Dimensions().set(listed_[place]);
}

void MeshBuilder::add_element_field(Field field, Dimensions dimensions) {
  if (dimensions[3] && mesh_.element_count(3) == listed_.size()) {
    mesh_.cells.fields.push_back(std::move(field));
    return;
  }
  std::vector<bool> keep(listed_.size());
  for (std::uint8_t dimension = 0; dimension <= 3; ++dimension) {
    if (!dimensions[dimension] || mesh_.element_count(dimension) == 0) continue;
    for (std::size_t i = 0; i < keep.size(); ++i) keep[i] = listed_[i] == dimension;
    mesh_.elements(dimension).fields.push_back(select_rows(field, keep));
  }
}

void MeshBuilder::check_limits() const {
  if (mesh_.vertices.size() > max_mesh_size || mesh_.element_count(3) > max_mesh_size) {
    file_.fail("a mesh can hold only {} nodes, and as many tetrahedra", max_mesh_size);
  }
  check_field_count(file_, mesh_.point_fields.size());
  for (int dimension = 0; dimension <= 3; ++dimension) {
    check_field_count(file_, mesh_.elements(dimension).fields.size());
  }
  for (const Tag& tag : tags_.tags()) check_group_count(file_, tag.groups.size());
}

std::vector<std::string> MeshBuilder::count_other_shapes() const {
  std::vector<std::string> counts;
  for (const auto& [shape, count] : other_shapes_) counts.push_back(counted(count, shape));
  return counts;
}

void MeshBuilder::drop_other_shapes() {
  std::vector<std::string> dropped = count_other_shapes();
  if (!options_.tets_only) {
    file_.fail("the mesh holds {}, and only tetrahedra can be refined; {} drops the rest",
               listed(dropped), the_option("tets_only"));
  }
  for (int dimension = 2; dimension >= 0; --dimension) {
    const std::vector<Index> cells = find_bounded_cells(mesh_, dimension);
    const auto loose = static_cast<std::size_t>(std::ranges::count(cells, no_index));
    if (loose == 0) continue;
    std::vector<bool> keep(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) keep[i] = cells[i] != no_index;
    keep_elements(mesh_, dimension, keep);
    dropped.push_back(counted(loose, simplex_names[static_cast<std::size_t>(dimension)]) +
                      " on no tetrahedron");
  }
  file_.warn("dropped {}", listed(dropped));
  file_.note_left_out(listed(dropped));
}

void MeshBuilder::drop_flattened_nodes() {
  for (Field& field : mesh_.point_fields) {
    if (field.kind == FieldKind::extensive ||
        std::ranges::count(options_.extensive, field.name) > 0)
      pass_to_ends(field, flattened_);
  }
  std::vector<bool> is_flattened(flattened_.size());
  for (std::size_t i = 0; i < flattened_.size(); ++i) is_flattened[i] = flattened_[i].has_value();
  const std::size_t removed = remove_unused_vertices(mesh_, std::move(is_flattened));
  file_.warn("made the elements straight, and dropped {} between their corners",
             counted(removed, "node"));
  file_.note_left_out(counted(removed, "mid-edge node"));
}

void MeshBuilder::note_highest_numbers() {
  const auto raise = [](std::int64_t& highest, const std::vector<std::int64_t>& numbers) {
    for (const std::int64_t number : numbers) highest = std::max(highest, number);
  };
  Provenance& provenance = mesh_.provenance;
  raise(provenance.highest_vertex_number, mesh_.vertex_numbers);
  raise(provenance.highest_element_number, left_out_numbers_);
  for (int dimension = 0; dimension <= 3; ++dimension) {
    raise(provenance.highest_element_number, mesh_.elements(dimension).numbers);
  }
}

void MeshBuilder::leave_kinds_open() {
  const auto open = [](std::vector<Field>& fields) {
    for (Field& field : fields) {
      if (field.kind == FieldKind::plain) field.kind = FieldKind::inferred;
    }
  };
  open(mesh_.point_fields);
  for (int dimension = 0; dimension <= 3; ++dimension) open(mesh_.elements(dimension).fields);
}

MeshData MeshBuilder::finish() && {
  check_points(file_, mesh_.vertices, "node", mesh_.vertex_numbers);
  note_highest_numbers();
  leave_kinds_open();
  if (mesh_.cells.nodes.empty()) {
    std::vector<std::string> found = count_other_shapes();
    const std::size_t triangles = mesh_.element_count(2);
    if (triangles > 0) found.push_back(counted(triangles, "triangle"));
    file_.fail("the mesh holds no tetrahedra{}", found.empty() ? "" : ", only " + listed(found));
  }
  for (int dimension = 0; dimension <= (merges_cells_ ? 3 : 2); ++dimension) {
    merge_repeats(file_, mesh_, dimension, tags_);
  }
  check_limits();
  if (!other_shapes_.empty()) drop_other_shapes();
  if (!flattened_.empty()) drop_flattened_nodes();
  if (options_.region_field) {
    apply_region_field(file_, *options_.region_field, region_source_, mesh_, tags_);
  }
  adopt_tags(mesh_, tags_);
  return std::move(mesh_);
}

}  // namespace tetrefine::io
