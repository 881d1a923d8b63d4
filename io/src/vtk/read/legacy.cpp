// .vtk files. VTK's reader crashes, hangs or drops cells on a wrong count or an unknown type. To
// find those beforehand is to parse the whole file, so the values are simply kept.

#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "common/files/limits.hpp"
#include "common/files/line_ends.hpp"
#include "formats.hpp"
#include "vtk/read/grid.hpp"
#include "vtk/read/legacy_input.hpp"

namespace tetrefine::io {
namespace vtk {
namespace {

class LegacyReader {
 public:
  LegacyReader(const FileContext& file, std::string_view bytes)
      : file_(file), bytes_(bytes), input_(file, bytes), grid_{file} {
    if constexpr (std::endian::native == std::endian::little) input_.swap_bytes();
  }

  Grid read() && {
    read_preamble();
    for (std::string_view word; !(word = input_.word()).empty();) read_section(lower_case(word));
    for (const char* needed : {"POINTS", "CELLS", "CELL_TYPES"}) {
      if (seen_.contains(lower_case(needed))) continue;
      file_.fail("the file is cut short or damaged: it has no {}", needed);
    }
    if (!input_.is_binary) file_.warn_if_cut(bytes_);
    grid_.set_cells(types_, std::span(offsets_).subspan(1), nodes_);
    return std::move(grid_);
  }

 private:
  void read_preamble() {
    constexpr std::string_view signature = "# vtk datafile version";
    const std::string line = lower_case(input_.rest_of_line());
    const std::string_view version =
        trimmed(std::string_view(line).substr(std::min(signature.size(), line.size())));
    if (!line.starts_with(signature) || version.empty() || !is_digit(version.front())) {
      file_.fail_at_line(1, "this is no legacy VTK file: it starts with {}", excerpt(line));
    }
    has_offsets_ = version.front() >= '5';
    input_.rest_of_line();  // the title
    input_.is_binary = lower_case(Scanner(input_).word()) == "binary";
    input_.expect_keyword(input_.is_binary ? "BINARY" : "ASCII");
    input_.expect_keyword("DATASET");
    if (const std::string_view kind = input_.word(); lower_case(kind) != "unstructured_grid") {
      input_.fail("the data set is {}, not an unstructured grid", excerpt(kind));
    }
  }

  void read_section(const std::string& keyword) {
    if (keyword == "field") return read_field_arrays();
    if (keyword == "point_data") return enter(grid_.point_data, keyword, grid_.points.size());
    if (keyword == "cell_data") return enter(grid_.cell_data, keyword, cell_count());
    if (rows_) return read_attribute(keyword, *rows_);
    if (!seen_.insert(keyword).second) input_.fail("the file has {} twice", excerpt(keyword));
    if (keyword == "points") return read_points();
    if (keyword == "cells") return read_cells();
    if (keyword == "cell_types") return read_cell_types();
    refuse_keyword(keyword);
  }

  [[noreturn]] void refuse_keyword(std::string_view keyword) const {
    input_.fail("the file is cut short or damaged: expected a keyword, found {}", excerpt(keyword));
  }

  void read_points() {
    const std::size_t count = input_.size("node");
    grid_.set_points(input_.numbers(input_.word(), count, 3));
    input_.skip_metadata(3);
  }

  [[nodiscard]] std::size_t cell_count() const { return offsets_.size() - 1; }

  void read_cells() {
    const std::size_t count = input_.size("cell"), announced = input_.size("value");
    if (!has_offsets_) {
      read_cell_lists(count, announced);
    } else if (count > 0) {
      offsets_ = read_list("OFFSETS", count);
      if (offsets_.front() != 0) input_.fail("the first offset is not 0");
      nodes_ = read_list("CONNECTIVITY", announced);
    }
    const auto found = static_cast<std::size_t>(offsets_.back()) + (has_offsets_ ? 0 : count);
    if (found != announced) {
      input_.fail("CELLS announces {}, but its cells have {}", counted(announced, "value"), found);
    }
  }

  /// Each list begins with its length.
  void read_cell_lists(std::size_t count, std::size_t values) {
    if (input_.is_binary) input_.rest_of_line();
    const auto next = [&]() -> std::int64_t {
      return input_.is_binary ? input_.raw<std::int32_t>() : input_.number<std::int64_t>();
    };
    detail::reserve_in_huge_pages(nodes_, std::min(values, input_.bytes_left()));
    for (; count > 0; --count) {
      for (auto left = input_.checked_count(next(), 1, "node"); left > 0; --left) {
        nodes_.push_back(next());
      }
      offsets_.push_back(std::ssize(nodes_));
    }
  }

  Field::Integers read_list(std::string_view heading, std::size_t count) {
    input_.expect_keyword(heading);
    Field::Integers list = input_.integers(input_.word(), count);
    input_.skip_metadata(1);
    return list;
  }

  void read_cell_types() {
    const std::size_t count = input_.size("cell type");
    if (!seen_.contains("cells") || count != cell_count()) {
      input_.fail("there are {} for {}", counted(count, "cell type"),
                  counted(cell_count(), "cell"));
    }
    types_ = input_.integers("int", count);
  }

  void enter(Section& section, std::string_view keyword, std::size_t owners) {
    section_ = &section;
    rows_ = input_.size("row");
    if (*rows_ != owners) {
      input_.fail("the file is cut short or damaged: {} announces {}, not {}", excerpt(keyword),
                  counted(*rows_, "row"), owners);
    }
  }

  void read_field_arrays() {
    input_.name();
    std::size_t count = input_.size("array");
    check_field_count(file_, count, "array");
    for (; count > 0; --count) {
      if (Scanner(input_).word() == "NULL_ARRAY") {
        input_.word();
        continue;
      }
      const std::string name = input_.name();
      const std::size_t width = input_.size("component"), rows = input_.size("row");
      if (rows_ && rows != *rows_) {
        input_.fail("the array {} has {} rows, not {}", excerpt(name), rows, *rows_);
      }
      read_array(name, input_.word(), rows, width);
    }
  }

  void read_attribute(const std::string& keyword, std::size_t rows) {
    static const std::map<std::string_view, std::size_t> widths{
        {"vectors", 3},    {"normals", 3},      {"tensors", 9},   {"tensors6", 6},
        {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}};
    if (keyword == "scalars") return read_scalars(input_.name(), rows);
    if (keyword == "color_scalars") return read_colours(input_.name(), rows);
    if (keyword == "lookup_table") return skip_colour_table(input_.name());
    if (keyword != "texture_coordinates" && !widths.contains(keyword)) refuse_keyword(keyword);
    const std::string name = input_.name();
    const std::size_t width = widths.contains(keyword) ? widths.at(keyword) : input_.size("value");
    Field* field = read_array(name, input_.word(), rows, width);
    if (keyword == "global_ids" && field != nullptr) give_kind(*field, FieldKind::ids);
  }

  void read_scalars(const std::string& name, std::size_t rows) {
    const std::string_view type = input_.word();
    const bool has_width = parse<std::int64_t>(Scanner(input_).word()).has_value();
    const std::size_t width = has_width ? input_.size("component") : 1;
    input_.expect_keyword("LOOKUP_TABLE");
    input_.name();
    read_array(name, type, rows, width);
  }

  /// Colours are bytes, which text has as reals from 0 to 1.
  [[nodiscard]] const char* colour_type() const {
    return input_.is_binary ? "unsigned_char" : "float";
  }

  void read_colours(const std::string& name, std::size_t rows) {
    Field& field = *read_array(name, colour_type(), rows, input_.size("value"));
    if (auto* reals = std::get_if<Field::Reals>(&field.values)) {
      for (double& value : *reals) value = std::round(255 * value);
      make_integers(field.values);
      field.stored_as = StoredType::uint8;
    }
  }

  void skip_colour_table(const std::string& name) {
    input_.numbers(colour_type(), input_.size("value"), 4);
    file_.leave_out("the colour table {}", excerpt(name));
  }

  /// Null for an array of text, of which only the name is kept.
  Field* read_array(const std::string& name, std::string_view type, std::size_t rows,
                    std::size_t width) {
    check_field_count(file_, ++array_counts_[section_], "array");
    if (input_.skip_texts(type, rows * width)) {
      input_.skip_metadata(width);
      section_->texts.push_back({name});
      return nullptr;
    }
    // As in VTK, an array takes the place of an earlier one of its name.
    auto field = std::ranges::find(section_->fields, name, &Field::name);
    if (field == section_->fields.end()) {
      field = section_->fields.emplace(field);
    } else {
      file_.leave_out("the first of two arrays named {}", excerpt(name));
    }
    *field = input_.numbers(type, rows, width);
    field->name = name;
    if (input_.skip_metadata(width)) section_->with_component_names.push_back(excerpt(name));
    return &*field;
  }

  const FileContext& file_;
  std::string_view bytes_;
  LegacyInput input_;
  Grid grid_;
  /// From version 5 on, cells come as two arrays.
  bool has_offsets_ = false;
  std::set<std::string> seen_;
  Field::Integers offsets_{0}, nodes_, types_;
  /// Where arrays go, and the rows that each must have there.
  Section* section_ = &grid_.field_data;
  std::optional<std::size_t> rows_;
  std::map<const Section*, std::size_t> array_counts_;
};

}  // namespace
}  // namespace vtk

MeshData read_vtk_legacy(const FileContext& file, const ReadOptions& options) {
  std::vector<vtk::Grid> pieces;
  pieces.push_back(
      vtk::LegacyReader(file, without_byte_order_mark(read_with_line_feeds(file))).read());
  return vtk::to_mesh(vtk::join(file, std::move(pieces)), options);
}

}  // namespace tetrefine::io
