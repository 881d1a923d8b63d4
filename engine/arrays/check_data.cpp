#include "engine/arrays/check_data.hpp"

#include <algorithm>
#include <array>

#include "tetrefine/errors.hpp"

namespace tetrefine::detail {
namespace {

constexpr std::array<const char*, 4> element_kinds{"point element", "line", "triangle", "cell"};

void check_length(const std::string& what, std::size_t length, std::size_t expected) {
  if (length == expected) return;
  throw InvalidInput(what + ": " + std::to_string(length) + " values where " +
                     std::to_string(expected) + " are needed");
}

void check_elements(const MeshData& data, int dimension) {
  const Elements& elements = data.elements(dimension);
  const std::string kind = element_kinds.at(dimension);
  const std::size_t count = data.element_count(dimension);
  check_count(count, kind + "s");
  check_length(kind + " nodes", elements.nodes.size(), count * data.nodes_per_element(dimension));
  if (!elements.tags.empty()) check_length(kind + " tags", elements.tags.size(), count);
  if (!elements.numbers.empty()) check_length(kind + " numbers", elements.numbers.size(), count);
  check_fields(elements.fields, count);
  const auto stray = std::find_if(elements.tags.begin(), elements.tags.end(),
                                  [&](Index tag) { return tag >= data.tags.size(); });
  if (stray != elements.tags.end()) {
    throw InvalidInput(element_name(data, dimension, stray - elements.tags.begin()) + " has tag " +
                       std::to_string(*stray) + ", but there are only " +
                       std::to_string(data.tags.size()) + " tags");
  }
}

void check_others(const MeshData& data, const OtherCells& block) {
  if (block.nodes_per_cell < block.corner_count() || block.nodes_per_cell > 27)
    throw InvalidInput("other cells have " + std::to_string(block.nodes_per_cell) +
                       " nodes each, which does not fit their shape");
  const Elements& elements = block.elements;
  check_count(elements.nodes.size(), "nodes of other cells");
  check_length("nodes of other cells", elements.nodes.size(), block.size() * block.nodes_per_cell);
  if (!elements.tags.empty())
    check_length("tags of other cells", elements.tags.size(), block.size());
  if (!elements.numbers.empty())
    check_length("numbers of other cells", elements.numbers.size(), block.size());
  check_fields(elements.fields, block.size());
  if (std::ranges::any_of(elements.nodes,
                          [&](Index node) { return node >= data.vertices.size(); }) ||
      std::ranges::any_of(elements.tags, [&](Index tag) { return tag >= data.tags.size(); }))
    throw InvalidInput("one of the other cells has a vertex or a tag that is not there");
}

}  // namespace

void check_count(std::size_t count, const std::string& items) {
  if (count <= max_mesh_size) return;
  throw TooLarge("there are " + std::to_string(count) + " " + items + ", but a mesh can hold " +
                     std::to_string(max_mesh_size) + " at most",
                 0);
}

void check_fields(const std::vector<Field>& fields, std::size_t count) {
  for (const Field& field : fields) {
    const std::string what = "field '" + field.name + "'";
    if (field.width < 1 || static_cast<std::size_t>(field.width) > max_field_width) {
      throw InvalidInput(what + " has a width of " + std::to_string(field.width) +
                         ", which must be from 1 to " + std::to_string(max_field_width));
    }
    check_length(what, std::visit([](const auto& values) { return values.size(); }, field.values),
                 count * static_cast<std::size_t>(field.width));
  }
}

void check_lengths_and_tags(const MeshData& data, bool may_be_empty) {
  if (data.order != 1 && data.order != 2) throw InvalidInput("the order must be 1 or 2");
  if (!(data.coordinate_epsilon >= 0 && data.coordinate_epsilon < 1)) {
    throw InvalidInput("the coordinates' rounding must be from 0 up to 1");
  }
  if (data.cells.nodes.empty() && !may_be_empty) throw InvalidInput("the mesh has no tetrahedra");
  if (!data.vertex_numbers.empty()) {
    check_length("vertex numbers", data.vertex_numbers.size(), data.vertices.size());
  }
  for (const Index vertex : data.inserted_vertices) {
    if (vertex < data.vertices.size()) continue;
    throw InvalidInput("vertex " + std::to_string(vertex) +
                       " is listed as inserted, but there are only " +
                       std::to_string(data.vertices.size()) + " vertices");
  }
  check_fields(data.point_fields, data.vertices.size());
  for (int dimension = 0; dimension <= 3; ++dimension) check_elements(data, dimension);
  for (const Period& period : data.periods) {
    if (std::ranges::any_of(period.pairs,
                            [&](const auto& pair) { return pair[0] >= data.vertices.size(); }))
      throw InvalidInput("a period has a pair with a vertex that is not there");
  }
  for (const OtherCells& block : data.others) check_others(data, block);
}

std::string element_name(const MeshData& data, int dimension, std::size_t element) {
  const std::vector<std::int64_t>& numbers = data.elements(dimension).numbers;
  if (!numbers.empty()) return "element " + std::to_string(numbers[element]);
  return element_kinds.at(dimension) + (" " + std::to_string(element));
}

std::string vertex_name(const MeshData& data, std::size_t vertex) {
  if (data.vertex_numbers.empty()) return "vertex " + std::to_string(vertex);
  return "node " + std::to_string(data.vertex_numbers[vertex]);
}

}  // namespace tetrefine::detail
