#include "table/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/text/text.hpp"

namespace tetrefine::io::table {
namespace {

bool is_whole(const Column& column) {
  return std::ranges::all_of(column.values, [](double v) { return v == std::trunc(v); });
}

bool is_distinct(std::vector<double> values) {
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

/// Whether the first of four or more numeric columns may number the points, rather than be x.
bool may_be_numbering(std::span<const Column> columns, std::span<const std::size_t> numeric) {
  const Column& first = columns[numeric[0]];
  if (!is_whole(first)) return false;
  return is_distinct(first.values) || !is_whole(columns[numeric[1]]) ||
         !is_whole(columns[numeric[2]]);
}

std::string describe_fault(std::string_view cell) {
  if (cell.empty()) return "is empty";
  if (number_in(cell)) {
    return fmt::format("is {}; coordinates must be finite and at most {} in size", excerpt(cell),
                       max_coordinate);
  }
  const bool is_grouped = looks_numeric(cell) && cell.find_first_of(", '") != cell.npos;
  return fmt::format("is {}, which is not a number{}", excerpt(cell),
                     is_grouped ? "; write no separators of thousands" : "");
}

void keep_earlier(std::optional<Place>& kept, const std::optional<Place>& other) {
  if (other && (!kept || other->line < kept->line)) kept = other;
}

}  // namespace

double Survey::add(std::string_view cell, std::int64_t line) {
  const std::optional<double> value = number_in(cell);
  if (!value) {
    has_numeric_cell = has_numeric_cell || looks_numeric(cell);
    has_text = has_text || !cell.empty();
    if (!fault) fault = {cell, line};
    return std::numeric_limits<double>::quiet_NaN();
  }
  const auto mark =
      std::find_if(cell.rbegin(), cell.rend(), [](char c) { return c == '.' || c == ','; });
  add_number(*value, mark == cell.rend() ? '.' : *mark, cell, line);
  return *value;
}

void Survey::merge(const Survey& other) {
  has_numeric_cell = has_numeric_cell || other.has_numeric_cell;
  has_text = has_text || other.has_text;
  has_decimal_comma = has_decimal_comma || other.has_decimal_comma;
  has_decimal_point = has_decimal_point || other.has_decimal_point;
  largest_whole = std::max(largest_whole, other.largest_whole);
  keep_earlier(fault, other.fault);
  keep_earlier(point, other.point);
  keep_earlier(comma, other.comma);
}

Axes find_unnamed_axes(const FileContext& file, std::span<const Column> columns,
                       std::int64_t first_line) {
  std::vector<std::size_t> numeric;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].survey.has_numeric_cell) numeric.push_back(i);
  }
  if (numeric.size() < 3) {
    file.fail_at_line(first_line, "a point needs three coordinates, but the row has {}",
                      counted(numeric.size(), "number"));
  }
  const Axes axes{numeric[0], numeric[1], numeric[2]};
  check_coordinates(file, columns, axes);
  if (numeric.size() == 3) return axes;

  if (may_be_numbering(columns, numeric)) {
    file.fail_at_line(first_line,
                      "of {} numeric columns, the first holds whole numbers, which could be x or "
                      "could number the points; {}",
                      numeric.size(), ask_for_columns());
  }
  // Only in .xyz files is it the custom that further values follow the coordinates.
  if (file.extension() != ".xyz") {
    file.warn(
        "there is no header, so columns {}, {} and {} are taken for x, y and z; {} chooses others",
        axes[0] + 1, axes[1] + 1, axes[2] + 1, the_option("columns"));
  }
  return axes;
}

void check_coordinates(const FileContext& file, std::span<const Column> columns, const Axes& axes) {
  const auto fault_line = [&](std::size_t column) {
    const auto& fault = columns[column].survey.fault;
    return fault ? fault->line : std::numeric_limits<std::int64_t>::max();
  };
  const auto earliest = std::ranges::min_element(axes, {}, fault_line);
  if (const auto& fault = columns[*earliest].survey.fault) {
    file.fail_at_line(fault->line, "{} (column {}) {}", "xyz"[earliest - axes.begin()],
                      *earliest + 1, describe_fault(fault->cell));
  }
}

std::optional<Place> find_doubtful_mark(const Survey& column, std::span<const Column> columns,
                                        const Axes& axes) {
  Survey all = column;
  for (const std::size_t axis : axes) all.merge(columns[axis].survey);
  std::optional<Place> place = all.has_decimal_point ? std::nullopt : column.point;
  if (!place && !all.has_decimal_comma) place = column.comma;
  if (!place || column.largest_whole >= 1000) return std::nullopt;
  // A thousand times the number must be about as near to the whole ones, by ratio, as it is itself.
  const double size = std::abs(number_in(place->cell).value_or(0));
  return column.largest_whole >= 30 * size ? place : std::nullopt;
}

void check_decimal_marks(const FileContext& file, std::span<const Column> columns, const Axes& axes,
                         char separator) {
  Survey all;
  for (const std::size_t column : axes) all.merge(columns[column].survey);
  if (all.comma && all.point) {
    file.fail_at_line(all.comma->line,
                      "{} has a comma, but {} in line {} has a point, so one may separate "
                      "thousands; use one decimal mark, and no such separators",
                      excerpt(all.comma->cell), excerpt(all.point->cell), all.point->line);
  }
  // Semicolons separate the cells where the comma is the decimal mark, and the point sets
  // thousands apart. So there a point is in doubt beside the whole numbers of any axis.
  std::optional<Place> doubt;
  if (separator != ';' && !all.has_decimal_comma) doubt = all.comma;
  if (separator == ';' && all.point) doubt = find_doubtful_mark(all, columns, axes);
  for (const std::size_t column : axes) {
    keep_earlier(doubt, find_doubtful_mark(columns[column].survey, columns, axes));
  }
  if (!doubt) return;
  file.fail_at_line(doubt->line,
                    "the {} in {} could mark decimals or thousands; write no separators of "
                    "thousands, or a fourth decimal",
                    all.comma ? "comma" : "point", excerpt(doubt->cell));
}

}  // namespace tetrefine::io::table
