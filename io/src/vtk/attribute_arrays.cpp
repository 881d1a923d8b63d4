#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <set>

#include "common/element_lookup.hpp"
#include "common/text.hpp"
#include "vtk/annotations.hpp"
#include "vtk/arrays.hpp"

namespace tetrefine::io::vtk {
namespace {

template <typename Value>
Array view_of(const std::vector<Value>& values, int width) {
  return {{},
          type_of<Value>,
          values.size() / static_cast<std::size_t>(width),
          width,
          [&values](const Sink& sink) { sink(std::span(values)); }};
}

/// VTK would replace an array of the same name, and XML cannot hold control characters.
void add_renamed(const FileContext& file, std::vector<Array>& arrays, const std::string& wanted,
                 Array array) {
  const auto is_taken = [&](const std::string& name) {
    return name == tag_array || std::ranges::count(arrays, name, &Array::name) > 0;
  };
  const std::string base = wanted.empty() ? "unnamed" : printable(wanted);
  array.name = base;
  for (int copy = 2; is_taken(array.name); ++copy) array.name = fmt::format("{}_{}", base, copy);
  if (array.name != wanted) {
    file.warn("the field {} is written as {}", excerpt(wanted), excerpt(array.name));
  }
  arrays.push_back(std::move(array));
}

/// For each dimension, a number for each of the mesh's tags.
using TagNumbers = std::array<std::vector<std::int32_t>, 4>;

Array label_cells(const char* name, Contents contents, const TagNumbers& numbers,
                  std::int32_t untagged) {
  const auto stream = [contents, numbers, untagged](const Sink& sink) {
    for (const int dimension : grid_dimensions) {
      const std::vector<Index>& tags = contents.mesh.elements(dimension).tags;
      const std::vector<std::int32_t>& labels = numbers[static_cast<std::size_t>(dimension)];
      generate<std::int32_t>(sink, contents.element_count(dimension), [&](std::size_t i) {
        return tags.empty() ? untagged : labels[tags[i]];
      });
    }
  };
  return {name, type_of<std::int32_t>, count_cells(contents), 1, stream};
}

void add_tags(std::vector<Array>& arrays, Contents contents, Annotations& annotations) {
  const MeshData& mesh = contents.mesh;
  TagNumbers regions;
  TagNumbers entries;
  std::set<std::pair<int, std::int32_t>> shown;
  for (const int dimension : grid_dimensions) {
    const auto d = static_cast<std::size_t>(dimension);
    for (const Tag& tag : mesh.tags) regions[d].push_back(tag.region());
    entries[d].assign(mesh.tags.size(), -1);
    for (const Index tag : mesh.elements(dimension).tags) {
      if (entries[d][tag] >= 0) continue;
      entries[d][tag] = static_cast<std::int32_t>(annotations.tags.size());
      annotations.tags.push_back({dimension, mesh.tags[tag]});
      shown.emplace(dimension, mesh.tags[tag].region());
    }
  }
  arrays.push_back(label_cells(region_array, contents, regions, 0));

  const auto is_plain = [](const Annotations::UsedTag& used) {
    return used.tag.entity == 0 && used.tag.groups.size() == (used.tag.region() == 0 ? 0 : 1);
  };
  if (std::ranges::all_of(annotations.tags, is_plain)) annotations.tags.clear();
  if (shown.size() < annotations.tags.size()) {
    arrays.push_back(label_cells(tag_array, contents, entries, -1));
  }
}

/// One cell array: the fields of the same name and kind in each dimension, or null.
struct Column {
  const Field* first;
  std::array<const Field*, 4> parts{};
};

std::vector<Column> gather_columns(const MeshData& mesh) {
  std::vector<Column> columns;
  for (const int dimension : grid_dimensions) {
    const auto d = static_cast<std::size_t>(dimension);
    for (const Field& field : mesh.elements(dimension).fields) {
      auto column = std::ranges::find_if(columns, [&](const Column& other) {
        return other.parts[d] == nullptr && other.first->name == field.name &&
               other.first->width == field.width &&
               other.first->values.index() == field.values.index();
      });
      if (column == columns.end()) column = columns.insert(column, Column{&field});
      column->parts[d] = &field;
    }
  }
  return columns;
}

/// Joins the parts of columns. An element with no value shows that of a cell which it bounds, since
/// a viewer draws it over that cell's face. Failing that it gets NaN, or 0 among integers.
class ColumnJoiner {
 public:
  explicit ColumnJoiner(Contents contents) : contents_(contents) {}

  template <typename Value>
  void stream(const Column& column, const Sink& sink) {
    for (const int dimension : grid_dimensions) {
      if (const Field* part = column.parts[static_cast<std::size_t>(dimension)]) {
        sink(std::span(std::get<std::vector<Value>>(part->values)));
      } else {
        fill<Value>(column, dimension, sink);
      }
    }
  }

 private:
  template <typename Value>
  void fill(const Column& column, int dimension, const Sink& sink) {
    constexpr Value nothing = std::numeric_limits<Value>::quiet_NaN();  // 0 for an integer
    const auto width = static_cast<std::size_t>(column.first->width);
    const std::size_t count = width * contents_.element_count(dimension);
    if (column.parts[3] == nullptr) {
      return generate<Value>(sink, count, [&](std::size_t) { return nothing; });
    }
    const auto& cell_values = std::get<std::vector<Value>>(column.parts[3]->values);
    const std::vector<Index>& cells = bounded_cells(dimension);
    generate<Value>(sink, count, [&](std::size_t i) {
      const Index cell = cells[i / width];
      return cell == no_index ? nothing : cell_values[cell * width + i % width];
    });
  }

  const std::vector<Index>& bounded_cells(int dimension) {
    auto& cells = bounded_cells_[static_cast<std::size_t>(dimension)];
    if (!cells) {
      cells = find_bounded_cells(contents_.mesh, dimension, contents_.vertex_count(),
                                 [&](const CellSink& sink) { contents_.send_cells(sink); });
    }
    return *cells;
  }

  Contents contents_;
  std::array<std::optional<std::vector<Index>>, 3> bounded_cells_;
};

void add_element_fields(const FileContext& file, std::vector<Array>& arrays, Contents contents,
                        Annotations& annotations) {
  const auto joiner = std::make_shared<ColumnJoiner>(contents);
  for (const Column& column : gather_columns(contents.mesh)) {
    const auto describe = [&]<typename Value>(const std::vector<Value>&) {
      return Array{
          {},
          type_of<Value>,
          count_cells(contents),
          column.first->width,
          [joiner, column](const Sink& sink) { joiner->template stream<Value>(column, sink); }};
    };
    add_renamed(file, arrays, column.first->name, std::visit(describe, column.first->values));
    for (const int dimension : grid_dimensions) {
      const bool is_given = column.parts[static_cast<std::size_t>(dimension)] != nullptr;
      if (is_given || contents.element_count(dimension) == 0) continue;
      annotations.filled.push_back({dimension, arrays.back().name});
    }
  }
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

Attributes describe_attributes(const FileContext& file, Contents contents) {
  const MeshData& mesh = contents.mesh;
  Attributes attributes;
  for (const Field& field : mesh.point_fields) {
    const auto describe = [&](const auto& values) { return view_of(values, field.width); };
    add_renamed(file, attributes.point_data, field.name, std::visit(describe, field.values));
  }
  Annotations annotations{.groups = mesh.groups};
  add_tags(attributes.cell_data, contents, annotations);
  add_element_fields(file, attributes.cell_data, contents, annotations);
  add_annotations(attributes.field_data, annotations);
  return attributes;
}

}  // namespace tetrefine::io::vtk
