#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <set>

#include "common/mesh/element_lookup.hpp"
#include "common/mesh/mesh_edits.hpp"
#include "common/text/text.hpp"
#include "vtk/write/grid_arrays.hpp"

namespace tetrefine::io::vtk {
namespace {

/// One cell array: the fields of the same name and kind in each block, or null.
struct Column {
  const Field* first;
  std::vector<const Field*> parts;
};

std::vector<Column> gather_columns(const MeshData& mesh) {
  std::vector<Column> columns;
  for (const int block : Contents{mesh}.blocks()) {
    for (const Field& field : elements_of(mesh, block).fields) {
      auto column = std::ranges::find_if(columns, [&](const Column& other) {
        return other.parts[block] == nullptr && other.first->name == field.name &&
               other.first->width == field.width &&
               other.first->values.index() == field.values.index();
      });
      if (column == columns.end())
        column =
            columns.insert(column, Column{&field, std::vector<const Field*>(block_count(mesh))});
      column->parts[block] = &field;
    }
  }
  return columns;
}

/// Nothing unless the column holds ids.
std::optional<std::int64_t> highest_id(const Column& column) {
  if (column.first->kind != FieldKind::ids) return std::nullopt;
  std::int64_t highest = -1;
  for (const Field* part : column.parts) {
    if (part != nullptr) highest = std::max(highest, highest_value(*part));
  }
  return highest;
}

/// Joins the parts of columns. An element with no value shows that of a cell which it bounds, since
/// a viewer draws it over that cell's face. Failing that it gets NaN, or 0 among integers.
/// Among ids it gets a new one.
class ColumnJoiner {
 public:
  explicit ColumnJoiner(Contents contents) : contents_(contents) {}

  template <typename Value>
  void stream(const Column& column, const Sink& sink) {
    std::optional<std::int64_t> last_id = highest_id(column);
    for (const int block : contents_.blocks()) {
      if (const Field* part = column.parts[block]) {
        sink(std::span(std::get<std::vector<Value>>(part->values)));
      } else {
        fill<Value>(column, block, last_id, sink);
      }
    }
  }

 private:
  template <typename Value>
  void fill(const Column& column, int block, std::optional<std::int64_t>& last_id,
            const Sink& sink) {
    constexpr Value nothing = std::numeric_limits<Value>::quiet_NaN();  // 0 for an integer
    const auto width = static_cast<std::size_t>(column.first->width);
    const std::size_t count = width * contents_.element_count(block);
    if (last_id) {
      const auto first = static_cast<std::uint64_t>(*last_id) + 1;
      last_id = static_cast<std::int64_t>(first + count - 1);
      return generate<Value>(sink, count,
                             [&](std::size_t i) { return static_cast<Value>(first + i); });
    }
    if (column.parts[3] == nullptr || block >= first_other_block) {
      return generate<Value>(sink, count, [&](std::size_t) { return nothing; });
    }
    const auto& cell_values = std::get<std::vector<Value>>(column.parts[3]->values);
    const std::vector<Index>& cells = bounded_cells(block);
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

/// Turns fields into arrays, and notes what those cannot say.
class FieldArrays {
 public:
  FieldArrays(const FileContext& file, Contents contents, StoredType integers,
              Annotations& annotations)
      : file_(file), contents_(contents), integers_(integers), annotations_(annotations) {}

  void add_point_fields(std::vector<Array>& arrays) {
    for (const Field& field : contents_.mesh.point_fields) {
      const auto describe = [&](const auto& values) { return view_of(values, field.width); };
      add(arrays, field, std::visit(describe, field.values));
      note(field, {FieldPlace::nodes, arrays.back().name});
    }
  }

  void add_element_fields(std::vector<Array>& arrays) {
    const auto joiner = std::make_shared<ColumnJoiner>(contents_);
    for (const Column& column : gather_columns(contents_.mesh)) {
      const auto describe = [&]<typename Value>(const std::vector<Value>&) {
        return Array{
            {},
            type_of<Value>,
            count_cells(contents_),
            column.first->width,
            [joiner, column](const Sink& sink) { joiner->template stream<Value>(column, sink); }};
      };
      add(arrays, *column.first, std::visit(describe, column.first->values));
      note_parts(column, arrays.back().name);
    }
  }

  /// Gives the grid a time if all the fields that have one agree.
  void add_time(std::vector<Array>& arrays) {
    auto& times = annotations_.times;
    if (times.empty()) return;
    const double time = times.begin()->second;
    const auto differs = [&](const auto& entry) { return entry.second != time; };
    if (!std::isfinite(time) || std::ranges::any_of(times, differs)) return;
    arrays.push_back({time_array, type_of<double>, 1, 1,
                      [time](const Sink& sink) { sink(std::span(&time, 1)); }});
    if (are_all_timed_) times.clear();
  }

 private:
  /// VTK would replace an array of the same name, and XML cannot hold control characters.
  void add(std::vector<Array>& arrays, const Field& field, Array array) const {
    const auto is_taken = [&](const std::string& name) {
      return is_own_array(name) || std::ranges::count(arrays, name, &Array::name) > 0;
    };
    const std::string base = field.name.empty() ? "unnamed" : printable(field.name);
    array.name = base;
    for (int copy = 2; is_taken(array.name); ++copy) array.name = fmt::format("{}_{}", base, copy);
    if (array.name != field.name) {
      file_.warn("the field {} is written as {}", excerpt(field.name), excerpt(array.name));
    }
    array.is_global_ids = field.kind == FieldKind::ids;
    const bool is_real = std::holds_alternative<Field::Reals>(field.values);
    const StoredType type = field.stored_as.value_or(is_real ? StoredType::float64 : integers_);
    arrays.push_back(in_type(std::move(array), type));
  }

  void note_parts(const Column& column, const std::string& array) {
    // Blocks that differ only in their type share a place.
    std::set<int> noted;
    for (const bool has_part : {true, false}) {
      for (const int block : contents_.blocks()) {
        const Field* part = column.parts[block];
        if ((part != nullptr) != has_part) continue;
        const FieldPlace place{FieldPlace::of(contents_.mesh, block), array};
        if (!noted.insert(place.dimension).second) continue;
        if (part != nullptr) {
          note(*part, place);
        } else if (contents_.element_count(block) > 0 || contents_.is_piece) {
          annotations_.filled.push_back(place);
        }
      }
    }
  }

  void note(const Field& field, const FieldPlace& place) {
    if (is_chosen(field.kind)) annotations_.kinds[place] = field.kind;
    if (field.time) annotations_.times[place] = *field.time;
    are_all_timed_ = are_all_timed_ && field.time;
  }

  const FileContext& file_;
  Contents contents_;
  StoredType integers_;
  Annotations& annotations_;
  bool are_all_timed_ = true;
};

}  // namespace

void add_fields(const FileContext& file, Contents contents, StoredType integers,
                Attributes& attributes, Annotations& annotations) {
  FieldArrays fields(file, contents, integers, annotations);
  fields.add_point_fields(attributes.point_data);
  fields.add_element_fields(attributes.cell_data);
  fields.add_time(attributes.field_data);
}

}  // namespace tetrefine::io::vtk
