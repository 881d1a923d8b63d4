#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "common/text/text.hpp"
#include "formats.hpp"
#include "table/body.hpp"
#include "table/text.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io {
namespace table {
namespace {

/// A spreadsheet's closing row of sums or means would pass for a point.
void refuse_summary_row(const FileContext& file, const Layout& layout, const Numbers& numbers) {
  constexpr std::array<std::string_view, 5> labels{"total", "totals", "sum", "mean", "average"};
  Cells cells;
  split(numbers.last_row, layout.separator, cells);
  for (const std::string_view cell : cells) {
    if (std::ranges::count(labels, lower_case(cell)) == 0) continue;
    file.fail_at_line(numbers.lines.back(),
                      "the last row, {}, seems to be no point; remove it or rename it",
                      excerpt(cell));
  }
}

/// pandas heads unnamed columns with 0,1,2, which would pass for a point.
void refuse_numbered_header(const FileContext& file, std::string_view row, std::int64_t line,
                            const std::vector<Column>& columns) {
  const auto& x = columns.front().values;
  const bool is_whole = std::ranges::all_of(x, [](double v) { return v == std::trunc(v); });
  if (trimmed(row) == "0,1,2" && !is_whole) {
    file.fail_at_line(line, "0,1,2 could be a point or a header; write 0.0,1.0,2.0 or x,y,z");
  }
}

Axes settle_axes(const FileContext& file, const Layout& layout,
                 const std::vector<Column>& columns) {
  if (layout.names.empty()) refuse_numbered_header(file, layout.first.text(), layout.line, columns);
  const Axes axes = layout.axes ? *layout.axes : find_unnamed_axes(file, columns, layout.line);
  check_coordinates(file, columns, axes);
  check_decimal_marks(file, columns, axes, layout.separator);
  return axes;
}

std::vector<Point> to_points(const std::vector<Column>& columns, const Axes& axes) {
  std::vector<Point> points;
  detail::reserve_in_huge_pages(points, columns[axes[0]].values.size());
  for (std::size_t row = 0; row < columns[axes[0]].values.size(); ++row) {
    const auto at = [&](std::size_t axis) { return columns[axes[axis]].values[row]; };
    points.push_back({at(0), at(1), at(2)});
  }
  return points;
}

std::string name_of(const Layout& layout, std::size_t column) {
  const bool is_named = !layout.names.empty() && !layout.names[column].empty();
  return is_named ? text_in(layout.names[column]) : fmt::format("column_{}", column + 1);
}

/// Such a column holds labels even if they are all numbers, like 007.
bool names_labels(std::string_view name) {
  constexpr std::array<std::string_view, 13> names{
      "id", "name", "label",  "station", "electrode", "point", "pt",
      "no", "nr",   "number", "sensor",  "site",      "well"};
  const std::string lower = lower_case(name);
  return std::ranges::count(names, lower) > 0 || lower.ends_with("_id") || lower.ends_with(" id");
}

bool holds_labels(const FileContext& file, const std::string& name, const Survey& survey,
                  std::span<const Column> columns, const Axes& axes) {
  if (survey.has_text || names_labels(name)) return true;
  const std::optional<Place> doubt = find_doubtful_mark(survey, columns, axes);
  if (doubt) {
    file.warn(
        "the column {} is kept as text, since the mark in {} on line {} could mark decimals "
        "or thousands",
        excerpt(name), excerpt(doubt->cell), doubt->line);
  }
  return doubt.has_value();
}

/// Only the user can be sure that #E2 among E1 and E3 is a row put aside, and not a label.
void warn_of_points_in_comments(const FileContext& file, const Layout& layout, const Axes& axes,
                                std::span<const Lines::Comment> comments) {
  if (std::ranges::count(axes, 0U) > 0) return;
  std::size_t count = 0;
  std::int64_t first_line = 0;
  Cells cells;
  const auto is_number = [&](std::size_t column) { return number_in(cells[column]).has_value(); };
  for (const Lines::Comment& comment : comments) {
    const bool is_point = split(comment.text, layout.separator, cells) &&
                          cells.size() == layout.width && std::ranges::all_of(axes, is_number);
    if (is_point && count++ == 0) first_line = comment.line;
  }
  if (count == 0) return;
  file.warn(
      "skipped {} shaped like a point, the first on line {}; put a label that starts with a "
      "comment mark in double quotes",
      counted(count, "comment"), first_line);
}

PointCloud read_cloud(const FileContext& file, const Layout& layout, bool numbers_as_labels) {
  const Body body(file, layout);
  Numbers numbers = body.read_numbers();
  refuse_summary_row(file, layout, numbers);
  const Axes axes = settle_axes(file, layout, numbers.columns);

  warn_of_points_in_comments(file, layout, axes, numbers.comments);

  PointCloud cloud{.points = to_points(numbers.columns, axes), .lines = std::move(numbers.lines)};
  std::vector<std::size_t> text_columns;
  for (std::size_t i = 0; i < layout.width; ++i) {
    if (std::ranges::count(axes, i) > 0) continue;
    Column& column = numbers.columns[i];
    const bool is_label =
        holds_labels(file, name_of(layout, i), column.survey, numbers.columns, axes);
    const bool is_field = !is_label && column.survey.has_numeric_cell;
    if (is_field) cloud.fields.push_back({name_of(layout, i), 1, std::move(column.values)});
    const bool is_column = is_field || (!layout.names.empty() && !layout.names[i].empty());
    if (is_label || (numbers_as_labels && is_column)) text_columns.push_back(i);
  }
  auto texts = body.read_texts(text_columns);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    cloud.labels.push_back({name_of(layout, text_columns[i]), std::move(texts[i])});
  }
  return cloud;
}

}  // namespace
}  // namespace table

PointCloud read_table(const FileContext& file, const PointOptions& options) {
  const std::string text = table::read_text(file);
  const auto layout = table::find_layout(file, without_byte_order_mark(text), options.columns);
  return layout ? table::read_cloud(file, *layout, options.numbers_as_labels) : PointCloud{};
}

}  // namespace tetrefine::io
