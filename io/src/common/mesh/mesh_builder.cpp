#include "common/mesh/mesh_builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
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

inline int MeshBuilder::append(int block, std::span<const Index> nodes, Index tag,
                               std::int64_t number) {
  Elements& elements = elements_of(mesh_, block);
  for (const Index node : nodes) elements.nodes.push_back(node);
  elements.tags.push_back(tag);
  elements.numbers.push_back(number);
  listed_.push_back(static_cast<std::uint8_t>(block));
  return block;
}

void MeshBuilder::add_simplex(int dimension, std::span<const Index> nodes, Index tag,
                              std::int64_t number) {
  if (dimension == 0 || (knows_order_ && nodes.size() == mesh_.nodes_per_element(dimension))) {
    append(dimension, nodes, tag, number);
  } else {
    add_cell(simplex_shape(dimension), nodes, tag, number);
  }
}

int MeshBuilder::add_cell(CellShape shape, std::span<const Index> nodes, Index tag,
                          std::int64_t number) {
  const ShapeFacts& facts = facts_of(shape);
  if (options_.tets_only && !facts.is_simplex()) {
    add_other_shape(facts.noun, number);
    return 0;
  }
  if (options_.linear && nodes.size() > facts.corners) {
    note_flattened(facts, nodes);
    nodes = nodes.first(facts.corners);
  }
  if (!facts.can_have(nodes.size())) {
    file_.fail(
        "element {} is a {} with {} nodes, which is neither of first nor of second order; "
        "{} keeps only the corners",
        number, facts.noun, nodes.size(), the_option("linear"));
  }
  if (facts.is_simplex()) {
    if (!std::exchange(knows_order_, true)) mesh_.order = nodes.size() > facts.corners ? 2 : 1;
    if (nodes.size() == mesh_.nodes_per_element(facts.dimension))
      return append(facts.dimension, nodes, tag, number);
  }
  return append(other_block(shape, nodes.size()), nodes, tag, number);
}

int MeshBuilder::other_block(CellShape shape, std::size_t node_count) {
  for (int block = first_other_block; block < block_count(mesh_); ++block) {
    if (shape_of(mesh_, block) == shape && width_of(mesh_, block) == node_count) return block;
  }
  mesh_.others.push_back({.shape = shape, .nodes_per_cell = node_count});
  return block_count(mesh_) - 1;
}

/// A node on a face, or of a higher order, counts as one of an edge.
void MeshBuilder::note_flattened(const ShapeFacts& facts, std::span<const Index> nodes) {
  flattened_.resize(mesh_.vertices.size());
  const std::size_t edges = facts.with_edges - facts.corners;
  for (std::size_t k = facts.corners; k < nodes.size(); ++k) {
    const unsigned ends = facts.nodes[facts.corners + (k - facts.corners) % edges];
    const unsigned last = std::bit_floor(ends);
    flattened_[nodes[k]] = {nodes[facts.place_of(ends - last)], nodes[facts.place_of(last)]};
  }
}

std::vector<std::uint8_t> MeshBuilder::settle_order() {
  const auto rivals = std::ranges::find(mesh_.others, CellShape::tetrahedron, &OtherCells::shape);
  // A tie goes to the first order, so that the order of the file does not matter.
  if (rivals == mesh_.others.end() || rivals->size() == 0 ||
      rivals->size() + (mesh_.order == 2 ? 1 : 0) <= mesh_.element_count(3)) {
    return {};
  }
  std::vector<std::uint8_t> old_to_new(max_built_blocks);
  std::iota(old_to_new.begin(), old_to_new.end(), 0);
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const CellShape shape = simplex_shape(dimension);
    const int block =
        other_block(shape, mesh_.order == 1 ? facts_of(shape).with_edges : facts_of(shape).corners);
    other_cells(mesh_, block).nodes_per_cell = mesh_.nodes_per_element(dimension);
    std::swap(mesh_.elements(dimension), elements_of(mesh_, block));
    std::swap(old_to_new[dimension], old_to_new[block]);
  }
  mesh_.order = 3 - mesh_.order;
  for (std::uint8_t& block : listed_) block = old_to_new[block];
  return old_to_new;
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
    const auto& source = kind == left_out ? left_out_numbers_ : elements_of(mesh_, kind).numbers;
    numbers.push_back(source[next[kind]++]);
  }
  return numbers;
}

Blocks MeshBuilder::blocks_with_values(const Field::Reals& values, std::size_t width) const {
  Blocks blocks;
  for (std::size_t place = 0; place < listed_.size(); ++place) {
    if (blocks[listed_[place]]) continue;
    blocks[listed_[place]] = !std::ranges::all_of(std::span(values).subspan(place * width, width),
                                                  [](double value) { return std::isnan(value); });
  }
  return blocks;
}

void MeshBuilder::add_element_field(Field field, Blocks blocks) {
  if (blocks[3] && mesh_.element_count(3) == listed_.size()) {
    mesh_.cells.fields.push_back(std::move(field));
    return;
  }
  std::vector<bool> keep(listed_.size());
  for (int block = 0; block < block_count(mesh_); ++block) {
    if (!blocks[block] || count_of(mesh_, block) == 0) continue;
    for (std::size_t i = 0; i < keep.size(); ++i) keep[i] = listed_[i] == block;
    elements_of(mesh_, block).fields.push_back(select_rows(field, keep));
  }
}

void MeshBuilder::check_limits() const {
  if (mesh_.vertices.size() > max_mesh_size || mesh_.element_count(3) > max_mesh_size) {
    file_.fail("a mesh can hold only {} nodes, and as many tetrahedra", max_mesh_size);
  }
  check_field_count(file_, mesh_.point_fields.size());
  for (int block = 0; block < block_count(mesh_); ++block) {
    check_field_count(file_, elements_of(mesh_, block).fields.size());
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
  // Only simplices of the other order are left.
  if (blocks_in(mesh_, {3}).size() > 1) {
    file_.fail("the tetrahedra mix first and second order; {} keeps only the corners",
               the_option("linear"));
  }
  for (std::string& count : count_other_cells(mesh_)) dropped.push_back(std::move(count));
  mesh_.others.clear();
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
  for (int block = 0; block < block_count(mesh_); ++block) {
    raise(provenance.highest_element_number, elements_of(mesh_, block).numbers);
  }
}

void MeshBuilder::leave_kinds_open() {
  const auto open = [](std::vector<Field>& fields) {
    for (Field& field : fields) {
      if (field.kind == FieldKind::plain) field.kind = FieldKind::inferred;
    }
  };
  open(mesh_.point_fields);
  for (int block = 0; block < block_count(mesh_); ++block) open(elements_of(mesh_, block).fields);
}

MeshData MeshBuilder::finish() && {
  check_points(file_, mesh_.vertices, "node", mesh_.vertex_numbers);
  settle_order();
  note_highest_numbers();
  leave_kinds_open();
  if (mesh_.cells.nodes.empty()) {
    std::vector<std::string> found = count_other_shapes();
    for (std::string& count : count_other_cells(mesh_)) found.push_back(std::move(count));
    const std::size_t triangles = mesh_.element_count(2);
    if (triangles > 0) found.push_back(counted(triangles, "triangle"));
    file_.fail("the mesh holds no tetrahedra{}", found.empty() ? "" : ", only " + listed(found));
  }
  for (int block = 0; block < block_count(mesh_); ++block) {
    if (merges_cells_ || dimension_of(mesh_, block) < 3) merge_repeats(file_, mesh_, block, tags_);
  }
  check_limits();
  sort_other_cells(mesh_, tags_);
  if (!other_shapes_.empty() || (options_.tets_only && !mesh_.others.empty())) drop_other_shapes();
  if (!flattened_.empty()) drop_flattened_nodes();
  if (options_.region_field) {
    apply_region_field(file_, *options_.region_field, region_source_, mesh_, tags_);
  }
  adopt_tags(mesh_, tags_);
  return std::move(mesh_);
}

}  // namespace tetrefine::io
