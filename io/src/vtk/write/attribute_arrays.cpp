// The arrays that carry what a grid has no place for: tags, numbers and annotations.

#include <algorithm>
#include <numeric>
#include <set>

#include "common/records/counting.hpp"
#include "vtk/cell_types.hpp"
#include "vtk/write/grid_arrays.hpp"

namespace tetrefine::io::vtk {
namespace {

/// For each dimension, a number for each of the mesh's tags.
using TagNumbers = std::array<std::vector<std::int32_t>, 4>;

template <typename Value = std::int32_t>
Array label_cells(const char* name, Contents contents, const TagNumbers& numbers,
                  std::int32_t untagged) {
  const auto stream = [contents, numbers, untagged](const Sink& sink) {
    for (const int block : contents.blocks()) {
      const std::vector<Index>& tags = elements_of(contents.mesh, block).tags;
      const std::vector<std::int32_t>& labels =
          numbers[static_cast<std::size_t>(dimension_of(contents.mesh, block))];
      generate<Value>(sink, contents.element_count(block),
                      [&](std::size_t i) { return tags.empty() ? untagged : labels[tags[i]]; });
    }
  };
  return {name, type_of<Value>, count_cells(contents), 1, stream};
}

void add_tags(std::vector<Array>& arrays, Contents contents, Annotations& annotations) {
  const MeshData& mesh = contents.mesh;
  TagNumbers regions;
  TagNumbers entries;
  std::set<std::pair<int, std::int32_t>> shown;
  std::vector<Index> all_tags(mesh.tags.size());
  std::iota(all_tags.begin(), all_tags.end(), 0);
  for (const int block : contents.blocks()) {
    const int dimension = dimension_of(mesh, block);
    const auto d = static_cast<std::size_t>(dimension);
    if (block == dimension) {
      for (const Tag& tag : mesh.tags) regions[d].push_back(tag.region());
      entries[d].assign(mesh.tags.size(), -1);
    }
    for (const Index tag : contents.is_piece ? all_tags : elements_of(mesh, block).tags) {
      if (entries[d][tag] >= 0) continue;
      entries[d][tag] = static_cast<std::int32_t>(annotations.tags.size());
      annotations.tags.push_back({dimension, mesh.tags[tag]});
      shown.emplace(dimension, mesh.tags[tag].region());
    }
  }
  const StoredType type = mesh.provenance.region_stored_as;
  arrays.push_back(
      type == StoredType::int32
          ? label_cells(region_array, contents, regions, 0)
          : in_type(label_cells<std::int64_t>(region_array, contents, regions, 0), type));

  const auto is_plain = [](const Annotations::UsedTag& used) {
    return used.tag.entity == 0 && used.tag.groups.size() == (used.tag.region() == 0 ? 0 : 1);
  };
  if (std::ranges::all_of(annotations.tags, is_plain)) annotations.tags.clear();
  if (shown.size() < annotations.tags.size()) {
    arrays.push_back(label_cells(tag_array, contents, entries, -1));
  }
}

void add_inserted(std::vector<Array>& arrays, Contents contents) {
  if (contents.mesh.inserted_vertices.empty() && !contents.is_piece) return;
  const auto stream = [contents](const Sink& sink) {
    std::vector<std::uint8_t> marks(contents.vertex_count());
    for (const Index vertex : contents.mesh.inserted_vertices) marks[vertex] = 1;
    sink(std::span<const std::uint8_t>(marks));
  };
  arrays.push_back({inserted_array, type_of<std::uint8_t>, contents.vertex_count(), 1, stream});
}

StoredType type_of_numbers(Contents contents) {
  return contents.is_piece ? StoredType::int64 : StoredType::int32;
}

void add_node_numbers(std::vector<Array>& arrays, Contents contents) {
  const std::vector<std::int64_t>& numbers = contents.mesh.vertex_numbers;
  if (contents.is_piece ? numbers.empty() : only_count(numbers)) return;
  arrays.push_back(in_type(view_of(numbers, 1), type_of_numbers(contents)));
  arrays.back().name = node_array;
}

/// Whether the numbers differ from those that `ElementNumbers` gives elements that have none.
bool has_own_element_numbers(Contents contents) {
  if (contents.mesh.provenance.numbers_are_positions) return false;
  if (contents.is_piece) return !contents.mesh.cells.numbers.empty();
  std::size_t lower = 0;
  for (const int block : blocks_in(contents.mesh, {0, 1, 2, 3})) {
    if (!only_count(elements_of(contents.mesh, block).numbers, lower)) return true;
    lower += contents.element_count(block);
  }
  return false;
}

void add_element_numbers(std::vector<Array>& arrays, Contents contents) {
  if (!has_own_element_numbers(contents)) return;
  const auto stream = [contents](const Sink& sink) {
    for (const int block : contents.blocks()) {
      const std::vector<std::int64_t>& numbers = elements_of(contents.mesh, block).numbers;
      sink(std::span(numbers));
      generate<std::int64_t>(sink, contents.element_count(block) - numbers.size(),
                             [](std::size_t) { return 0; });
    }
  };
  arrays.push_back(in_type({element_array, type_of<std::int64_t>, count_cells(contents), 1, stream},
                           type_of_numbers(contents)));
}

void add_periods(std::vector<Array>& arrays, const MeshData& mesh) {
  if (mesh.periods.empty()) return;
  std::vector<double> values;
  for (const Period& period : mesh.periods) {
    values.insert(values.end(), {period.shift.x, period.shift.y, period.shift.z});
    values.insert(values.end(), period.rotation.begin(), period.rotation.end());
  }
  arrays.push_back({period_array, type_of<double>, mesh.periods.size(), 12,
                    [values](const Sink& sink) { sink(std::span(values)); }});
}

void add_annotations(std::vector<Array>& arrays, const Annotations& annotations) {
  const std::string text = to_text(annotations);
  if (text.empty()) return;
  const auto stream = [text](const Sink& sink) {
    generate<std::uint8_t>(sink, text.size(), [&](std::size_t i) { return text[i]; });
  };
  arrays.push_back({annotation_array, type_of<std::uint8_t>, text.size(), 1, stream});
}

}  // namespace

Attributes describe_attributes(const FileContext& file, Contents contents, StoredType integers) {
  check_written_types(file, cell_types, contents.mesh);
  Attributes attributes;
  Annotations annotations{.groups = contents.mesh.groups};
  add_tags(attributes.cell_data, contents, annotations);
  add_fields(file, contents, integers, attributes, annotations);
  add_inserted(attributes.point_data, contents);
  add_node_numbers(attributes.point_data, contents);
  add_element_numbers(attributes.cell_data, contents);
  add_periods(attributes.field_data, contents.mesh);
  add_annotations(attributes.field_data, annotations);
  return attributes;
}

}  // namespace tetrefine::io::vtk
