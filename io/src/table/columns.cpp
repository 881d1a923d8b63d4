#include "table/columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/numbers.hpp"
#include "common/text.hpp"

namespace tetrefine::io::table {
namespace {

constexpr std::string_view ask_for_header = "add a header that names the columns x, y and z";

struct AxisName {
  std::string_view name;
  std::size_t axis;
};

// clang-format off
constexpr auto plain_names = std::to_array<AxisName>({{"x", 0}, {"y", 1}, {"z", 2}});
/// These count only for an axis that has no plain name. Depth is missing: its sign is unknown.
constexpr auto other_names = std::to_array<AxisName>({
    {"easting", 0}, {"northing", 1}, {"elevation", 2}, {"east", 0}, {"north", 1}, {"elev", 2},
    {"points:0", 0}, {"points:1", 1}, {"points:2", 2},
    {"points_0", 0}, {"points_1", 1}, {"points_2", 2},
});
// clang-format on

/// Letter case and a unit in brackets make no difference.
std::optional<std::size_t> axis_of(std::string_view name, std::span<const AxisName> known) {
  const std::string key = lower_case(trimmed(name.substr(0, name.find_first_of("(["))));
  const auto found = std::ranges::find(known, key, &AxisName::name);
  return found == known.end() ? std::nullopt : std::optional(found->axis);
}

std::optional<std::size_t> find_axis(const FileContext& file, const Cells& names, std::int64_t line,
                                     std::size_t axis, std::span<const AxisName> known) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (axis_of(names[column], known) != axis) continue;
    if (found) {
      file.fail_at_line(line, "columns {} and {} both stand for {}; rename one", *found + 1,
                        column + 1, plain_names[axis].name);
    }
    found = column;
  }
  return found;
}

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
  if (parse<double>(cell)) {
    return fmt::format("is {}; coordinates must be finite and at most {} in size", excerpt(cell),
                       max_coordinate);
  }
  const bool has_comma = looks_numeric(cell) && cell.find(',') != std::string_view::npos;
  return fmt::format("is {}, which is not a number{}", excerpt(cell),
                     has_comma ? "; write decimal points, and no separators of thousands" : "");
}

}  // namespace

void Column::add(std::string_view cell, std::int64_t line) {
  const std::optional<double> value = parse<double>(cell);
  values.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
  has_numeric_cell = has_numeric_cell || looks_numeric(cell);
  has_text = has_text || (!value && !cell.empty());
  if (!fault && !is_coordinate(values.back())) fault = {cell, line};
}

bool names_an_axis(std::string_view name) {
  return axis_of(name, plain_names) || axis_of(name, other_names);
}

std::optional<Axes> find_named_axes(const FileContext& file, const Cells& names,
                                    std::int64_t line) {
  Axes axes{};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    std::optional<std::size_t> column = find_axis(file, names, line, axis, plain_names);
    if (!column) column = find_axis(file, names, line, axis, other_names);
    if (!column) return std::nullopt;
    axes[axis] = *column;
  }
  return axes;
}

Axes find_unnamed_axes(const FileContext& file, std::span<const Column> columns,
                       std::int64_t first_line) {
  std::vector<std::size_t> numeric;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].has_numeric_cell) numeric.push_back(i);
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
                      numeric.size(), ask_for_header);
  }
  // Only in .xyz files is it the custom that further values follow the coordinates.
  if (file.extension() != ".xyz") {
    file.warn("there is no header, so columns {}, {} and {} are taken for x, y and z", axes[0] + 1,
              axes[1] + 1, axes[2] + 1);
  }
  return axes;
}

void check_coordinates(const FileContext& file, std::span<const Column> columns, const Axes& axes) {
  const auto fault_line = [&](std::size_t column) {
    const auto& fault = columns[column].fault;
    return fault ? fault->line : std::numeric_limits<std::int64_t>::max();
  };
  const auto earliest = std::ranges::min_element(axes, {}, fault_line);
  if (const auto& fault = columns[*earliest].fault) {
    file.fail_at_line(fault->line, "{} (column {}) {}", "xyz"[earliest - axes.begin()],
                      *earliest + 1, describe_fault(fault->cell));
  }
}

}  // namespace tetrefine::io::table
