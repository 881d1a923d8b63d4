#include "vtk/legacy_check.hpp"

#include <bit>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include <vtkCellType.h>

#include "common/files/limits.hpp"
#include "vtk/legacy_cells.hpp"

namespace tetrefine::io::vtk {
namespace {

/// A count of faces, then for each a count of corners and those corners.
bool is_list_of_faces(const std::vector<std::int64_t>& list) {
  std::int64_t at = 1, faces = 0;
  for (; at < std::ssize(list); ++faces) {
    const std::int64_t corners = list[static_cast<std::size_t>(at)];
    if (corners < 1 || corners >= std::ssize(list) - at) return false;
    at += 1 + corners;
  }
  return faces > 0 && faces == list.front();
}

class LegacyChecker {
 public:
  LegacyChecker(const FileContext& file, std::string_view bytes) : input_(file, bytes) {
    if constexpr (std::endian::native == std::endian::little) input_.swap_bytes();
  }

  void check() {
    read_preamble();
    for (std::string keyword; !(keyword = input_.keyword()).empty();) check_section(keyword);
    for (const char* needed : {"POINTS", "CELLS", "CELL_TYPES"}) {
      if (seen_.contains(lower_case(needed))) continue;
      input_.file().fail("the file is cut short or damaged: it has no {}", needed);
    }
  }

  [[nodiscard]] bool is_binary() const { return input_.is_binary; }
  [[nodiscard]] const std::vector<Respelling>& respellings() const { return input_.respellings; }

 private:
  void read_preamble() {
    constexpr std::string_view signature = "# vtk datafile version";
    const std::string line = lower_case(input_.rest_of_line());
    const std::string_view version =
        trimmed(std::string_view(line).substr(std::min(signature.size(), line.size())));
    // Where VTK finds no version in 255 bytes it takes the oldest, and would misread the cells.
    const bool has_version = line.size() < 256 && version.size() >= 3 && is_digit(version[0]) &&
                             version[1] == '.' && is_digit(version[2]);
    if (!line.starts_with(signature) || !has_version) {
      input_.file().fail_at_line(1, "this is no legacy VTK file: it starts with {}", excerpt(line));
    }
    has_offsets_ = version.front() >= '5';
    input_.rest_of_line();  // the title
    input_.is_binary = input_.keyword().starts_with("binary");
    input_.expect_keyword("DATASET");
    if (const std::string_view kind = input_.word(); lower_case(kind) != "unstructured_grid") {
      input_.fail("the data set is {}, not an unstructured grid", excerpt(kind));
    }
  }

  void check_section(const std::string& keyword) {
    if (keyword == "field") return check_field();
    if (keyword == "point_data" || keyword == "cell_data") {
      rows_ = input_.size("row");
      const std::size_t owners = keyword == "cell_data" ? cell_count_ : point_count_;
      if (*rows_ != owners) {
        input_.fail("the file is cut short or damaged: {} announces {}, not {}", excerpt(keyword),
                    counted(*rows_, "row"), owners);
      }
      array_count_ = &array_counts_[keyword];
      return;
    }
    if (rows_) return check_attribute(keyword, *rows_);
    if (!seen_.insert(keyword).second) input_.fail("the file has {} twice", excerpt(keyword));
    if (keyword == "points") return check_points();
    if (keyword == "cells") return check_cells();
    if (keyword == "cell_types") return check_cell_types();
    refuse_keyword(keyword);
  }

  [[noreturn]] void refuse_keyword(std::string_view keyword) const {
    input_.fail("the file is cut short or damaged: expected a keyword, found {}", excerpt(keyword));
  }

  void check_points() {
    point_count_ = input_.size("node");
    const LegacyType& type = input_.type();
    if (type.bytes == 0) input_.fail("coordinates cannot have the type {}", type.name);
    input_.skip_array(type, point_count_, 3);
  }

  void check_cells() {
    cell_count_ = input_.size("cell");
    const std::size_t announced = input_.size("value");
    if (has_offsets_ && cell_count_ > 0) {
      find_offsets_and_nodes(cell_count_--, announced);
    } else {
      input_.begin_array(input_.type_named("int"), announced);
      cells_.emplace(input_);
    }
    CellCursor cursor = *cells_;
    for (std::size_t cell = 0; cell < cell_count_; ++cell) cursor.next();
    if (cursor.values_read() != announced) {
      input_.fail("CELLS announces {}, but its cells have {}", counted(announced, "value"),
                  cursor.values_read());
    }
    if (!has_offsets_) input_.skip_bytes(input_.bytes_left() - cursor.bytes_left());
  }

  void find_offsets_and_nodes(std::size_t offset_count, std::size_t node_count) {
    const auto find = [&](std::string_view heading, std::size_t count) {
      input_.expect_keyword(heading);
      const LegacyType& type = input_.number_type();
      LegacyValues start = input_;
      start.begin_array(type, count);
      input_.skip_array(type, count, 1);
      return std::pair(start, &type);
    };
    const auto [offsets, offset_type] = find("OFFSETS", offset_count);
    const auto [nodes, node_type] = find("CONNECTIVITY", node_count);
    cells_.emplace(offsets, *offset_type, nodes, *node_type);
  }

  void check_cell_types() {
    const std::size_t count = input_.size("cell type");
    if (!cells_ || count != cell_count_) {
      input_.fail("there are {} for {}", counted(count, "cell type"), counted(cell_count_, "cell"));
    }
    const LegacyType& type = input_.type_named("int");
    input_.begin_array(type, count);
    for (std::size_t cell = 0, passed = 0; cell < count; ++cell) {
      const std::int64_t code = input_.integer(type);
      if (code < 0 || code > 255) input_.fail("cell {} has the unknown type {}", cell, code);
      if (code != VTK_POLYHEDRON) continue;
      while (passed++ < cell) cells_->next();
      if (!is_list_of_faces(cells_->next())) input_.fail("the faces of cell {} are damaged", cell);
    }
  }

  void check_field() {
    input_.skip_name();
    const std::size_t count = input_.size("array");
    check_field_count(input_.file(), *array_count_ += count, "array");
    for (std::size_t i = 0; i < count; ++i) {
      if (Scanner(input_).word() == "NULL_ARRAY") {
        input_.word();
        continue;
      }
      input_.skip_field_name();
      const std::size_t width = input_.size("component"), rows = input_.size("row");
      input_.skip_array(input_.type(), rows, width);
    }
  }

  void check_attribute(const std::string& keyword, std::size_t rows) {
    static const std::map<std::string_view, std::size_t> widths{
        {"vectors", 3},    {"normals", 3},      {"tensors", 9},   {"tensors6", 6},
        {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}};
    check_field_count(input_.file(), ++*array_count_, "array");
    const LegacyType& colour = input_.type_named(input_.is_binary ? "unsigned_char" : "float");
    if (keyword == "scalars") return check_scalars(rows);
    if (keyword == "lookup_table") return input_.skip_array(colour, named_size(), 4);
    if (keyword == "color_scalars") return input_.skip_array(colour, rows, named_size());
    if (keyword == "texture_coordinates") {
      const std::size_t width = named_size();
      return input_.skip_array(input_.number_type(), rows, width);
    }
    if (!widths.contains(keyword)) refuse_keyword(keyword);
    input_.skip_name();
    const LegacyType& type = keyword == "pedigree_ids" ? input_.type() : input_.number_type();
    input_.skip_array(type, rows, widths.at(keyword));
  }

  std::size_t named_size() {
    input_.skip_name();
    return input_.size("value");
  }

  void check_scalars(std::size_t rows) {
    input_.skip_name();
    const LegacyType& type = input_.number_type();
    const bool has_width = parse<std::int64_t>(Scanner(input_).word()).has_value();
    const std::size_t width = has_width ? input_.size("component") : 1;
    input_.expect_keyword("LOOKUP_TABLE");
    input_.skip_name();
    input_.skip_array(type, rows, width);
  }

  LegacyValues input_;
  /// From version 5 on, cells come as two arrays.
  bool has_offsets_ = false;
  std::set<std::string> seen_;
  std::optional<CellCursor> cells_;
  std::size_t point_count_ = 0;
  std::size_t cell_count_ = 0;
  /// Of each array in the current POINT_DATA or CELL_DATA.
  std::optional<std::size_t> rows_;
  std::map<std::string, std::size_t> array_counts_;
  std::size_t* array_count_ = &array_counts_["field"];
};

}  // namespace

std::vector<Respelling> check_legacy_file(const FileContext& file, std::string_view bytes) {
  LegacyChecker checker(file, bytes);
  checker.check();
  if (!checker.is_binary()) file.warn_if_cut(bytes);
  return checker.respellings();
}

}  // namespace tetrefine::io::vtk
