#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "common/numbers.hpp"
#include "common/text.hpp"
#include "formats.hpp"
#include "table/columns.hpp"
#include "table/rows.hpp"

namespace tetrefine::io {
namespace table {
namespace {

struct Header {
  Cells names;
  Axes axes;
};

std::string_view checked_text(const FileContext& file, std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
      bytes.find('\0') != std::string_view::npos) {
    file.fail("the file is binary or UTF-16; save it as UTF-8 text");
  }
  return without_byte_order_mark(bytes);
}

void split_row(const FileContext& file, const Lines& lines, char separator, Cells& cells) {
  if (!split(lines.text(), separator, cells)) {
    file.fail_at_line(lines.number(), "a quoted cell does not end with its closing quote");
  }
}

/// Where blanks separate, the unit in "x (m)" is no column.
void drop_units(Cells& names) {
  std::erase_if(names, [](std::string_view n) { return n.starts_with('(') || n.starts_with('['); });
}

/// The words of a comment, after a lead-in such as "columns:".
Cells words_of(std::string_view comment) {
  if (const std::size_t colon = comment.rfind(": "); colon != std::string_view::npos) {
    comment.remove_prefix(colon + 1);
  }
  Cells words;
  while (!comment.empty()) {
    const std::string_view word = comment.substr(0, comment.find_first_of(" \t,;|\"#"));
    if (!word.empty()) words.push_back(word);
    comment.remove_prefix(std::min(word.size() + 1, comment.size()));
  }
  drop_units(words);
  return words;
}

/// NumPy and CloudCompare, among others, write the header as a comment.
std::optional<Header> find_commented_header(const FileContext& file, const Lines& lines,
                                            char separator, std::size_t width) {
  const auto& comments = lines.comments();
  for (auto comment = comments.rbegin(); comment != comments.rend(); ++comment) {
    Cells names;
    if (!split(comment->text, separator, names) || names.size() != width ||
        std::ranges::count_if(names, names_an_axis) != 3) {
      names = words_of(comment->text);
    }
    if (std::ranges::count_if(names, names_an_axis) != 3) continue;
    const std::optional<Axes> axes = find_named_axes(file, names, comment->line);
    if (!axes) continue;
    if (names.size() == width) return Header{names, *axes};
    if (!std::ranges::is_sorted(*axes)) {
      file.fail_at_line(comment->line,
                        "the comment names the axes in another order than x, y, z, but does not "
                        "match the {} columns; make it a header with one name for each",
                        width);
    }
  }
  return std::nullopt;
}

/// The header in the first row, if that row is not data.
std::optional<Header> find_header(const FileContext& file, const Lines& lines, char separator,
                                  Cells cells) {
  if (separator == white_space) drop_units(cells);
  if (const std::optional<Axes> axes = find_named_axes(file, cells, lines.number())) {
    return Header{cells, *axes};
  }
  const auto is_number = [](std::string_view cell) { return parse<double>(cell).has_value(); };
  if (std::ranges::none_of(cells, is_number) && std::ranges::count_if(cells, looks_numeric) < 3) {
    file.fail_at_line(lines.number(),
                      "{} is neither a point nor a header that names x, y and z; rename the "
                      "columns, or start the line with # if it is a title",
                      excerpt(trimmed(lines.text())));
  }
  return std::nullopt;
}

/// A spreadsheet's closing row of sums or means would pass for a point.
void refuse_summary_row(const FileContext& file, const Cells& cells, std::int64_t line) {
  constexpr std::array<std::string_view, 5> labels{"total", "totals", "sum", "mean", "average"};
  for (const std::string_view cell : cells) {
    if (std::ranges::count(labels, lower_case(cell)) == 0) continue;
    file.fail_at_line(line, "the last row, {}, seems to be no point; remove it or rename it",
                      excerpt(cell));
  }
}

/// Reads the rows from the current one on, and returns their lines.
std::vector<std::int64_t> read_rows(const FileContext& file, Lines lines, char separator,
                                    std::int64_t first_line, std::vector<Column>& columns) {
  std::vector<std::int64_t> row_lines;
  Cells cells;
  do {
    split_row(file, lines, separator, cells);
    while (cells.size() > columns.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != columns.size()) {
      file.fail_at_line(lines.number(), "the row has {}, but line {} has {}",
                        counted(cells.size(), "column"), first_line, columns.size());
    }
    for (std::size_t i = 0; i < cells.size(); ++i) columns[i].add(cells[i], lines.number());
    row_lines.push_back(lines.number());
  } while (lines.next());
  refuse_summary_row(file, cells, row_lines.back());
  return row_lines;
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

PointCloud to_cloud(std::vector<Column> columns, const Axes& axes,
                    std::vector<std::int64_t> lines) {
  PointCloud cloud{.lines = std::move(lines)};
  cloud.points.reserve(cloud.lines.size());
  for (std::size_t row = 0; row < cloud.lines.size(); ++row) {
    const auto at = [&](std::size_t axis) { return columns[axes[axis]].values[row]; };
    cloud.points.push_back({at(0), at(1), at(2)});
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Column& column = columns[i];
    if (column.has_text || !column.has_numeric_cell || std::ranges::count(axes, i) > 0) continue;
    if (column.name.empty()) column.name = fmt::format("column_{}", i + 1);
    cloud.fields.push_back({std::move(column.name), 1, std::move(column.values)});
  }
  return cloud;
}

PointCloud read_text(const FileContext& file, std::string_view text) {
  Lines lines(text);
  if (!lines.next()) return {};
  const Lines first = lines;
  const char separator = find_separator(first);
  Cells cells;
  split_row(file, first, separator, cells);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();

  std::optional<Header> header = find_header(file, first, separator, cells);
  if (header && !lines.next()) return {};
  if (!header) header = find_commented_header(file, first, separator, cells.size());

  std::vector<Column> columns(header ? header->names.size() : cells.size());
  std::vector<std::int64_t> row_lines = read_rows(file, lines, separator, first.number(), columns);
  if (!header) {
    refuse_numbered_header(file, first.text(), first.number(), columns);
    const Axes axes = find_unnamed_axes(file, columns, first.number());
    return to_cloud(std::move(columns), axes, std::move(row_lines));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = as_utf8(header->names[i]);
  check_coordinates(file, columns, header->axes);
  return to_cloud(std::move(columns), header->axes, std::move(row_lines));
}

}  // namespace
}  // namespace table

PointCloud read_table(const FileContext& file, const PointOptions&) {
  const std::string bytes = file.read_all();
  return table::read_text(file, table::checked_text(file, bytes));
}

}  // namespace tetrefine::io
