#include "table/layout.hpp"

#include <algorithm>
#include <utility>

#include "common/files/limits.hpp"
#include "common/text/text.hpp"
#include "table/cell.hpp"
#include "table/sample.hpp"
#include "table/units.hpp"

namespace tetrefine::io::table {
namespace {

using Row = Sample::Row;
using RowIterator = std::vector<Row>::const_iterator;

/// Where blanks separate, the unit in "z (m asl)" is no column.
void drop_units(Cells& names) {
  Cells kept;
  bool is_open = false;
  for (const std::string_view word : names) {
    is_open = is_open || word.starts_with('(') || word.starts_with('[');
    if (!is_open) kept.push_back(word);
    is_open = is_open && word.find_first_of(")]") == word.npos;
  }
  names = std::move(kept);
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

/// Tells apart the title, the header and the first point among the first rows.
class LayoutFinder {
 public:
  LayoutFinder(const FileContext& file, Sample sample, Choice choice)
      : file_(file),
        sample_(std::move(sample)),
        choice_(choice),
        numbered_(find_axes(file, {}, 0, choice)) {}

  [[nodiscard]] std::optional<Layout> find() const {
    const auto header = find_header();
    if (header != end()) return below_header(header);
    const auto first = std::find_if(begin(), end(), [&](const Row& r) { return may_be_point(r); });
    if (first == end()) refuse_header(*begin());
    if (first != begin() && may_be_header(first[-1])) {
      if (!numbered_) refuse_header(first[-1]);
      return below_header(first - 1);
    }
    for (auto title = begin(); title != first; ++title) {
      file_.warn("line {}, {}, is taken for a title", title->lines.number(), title->quoted());
    }
    return without_header(*first);
  }

 private:
  [[nodiscard]] RowIterator begin() const { return sample_.rows.begin(); }
  [[nodiscard]] RowIterator end() const { return sample_.rows.end(); }

  [[nodiscard]] Cells names_in(const Row& row) const {
    Cells names = row.cells;
    if (sample_.separator == white_space) drop_units(names);
    return names;
  }

  /// A choice by numbers fits any row, so it cannot tell which is the header.
  [[nodiscard]] bool names_the_axes(const Cells& names, std::int64_t line) const {
    if (numbered_) return std::ranges::count_if(names, names_an_axis) >= 3;
    return find_axes(file_, names, line, choice_).has_value();
  }

  /// Generous, since a damaged first point must be refused and not skipped as a title.
  [[nodiscard]] bool may_be_point(const Row& row) const {
    const std::size_t width = row.cells.size();
    if (width == sample_.width) return row.numbers > 0 || row.numeric_cells >= 3;
    return row.numeric_cells >= 2 && row.numeric_cells + 1 >= width;
  }

  [[nodiscard]] bool may_be_header(const Row& row) const {
    const std::size_t width = names_in(row).size();
    return width == sample_.width || (width > sample_.width && sample_.separator != white_space) ||
           std::ranges::count_if(row.cells, names_an_axis) >= 2;
  }

  /// The last row above the points that names the axes: a title may name them too.
  [[nodiscard]] RowIterator find_header() const {
    auto header = end();
    for (auto row = begin(); row != end(); ++row) {
      if (row->numbers >= 3 && row->cells.size() == sample_.width) break;
      if (names_the_axes(names_in(*row), row->lines.number())) {
        header = row;
      } else if (header != end() && row->numeric_cells > 0) {
        break;
      }
    }
    return header;
  }

  /// R's write.table gives its first column, the names of the rows, no place in the header. That
  /// must not be mistaken for a last column with no name.
  [[nodiscard]] bool has_row_names(const Row& header, RowIterator first) const {
    const std::string_view names = trimmed(header.lines.text());
    if (header.cells.empty() || sample_.width != names_in(header).size() + 1 ||
        names.ends_with(sample_.separator)) {
      return false;
    }
    const std::string_view row = trimmed(first->lines.text());
    const bool quotes_only_text =
        std::cmp_less(std::ranges::count(row, '"'), 2 * first->cells.size());
    if (names.starts_with('"') && row.starts_with('"') && quotes_only_text) return true;
    if (names_an_axis(header.cells.front()) && !first->cells.empty() &&
        !looks_numeric(first->cells.front())) {
      return true;
    }
    std::size_t count = 0;
    const auto counts_on = [&](const Row& next) {
      return !next.cells.empty() && next.cells.front() == std::to_string(++count);
    };
    return std::all_of(first, end(), counts_on) && count > 1;
  }

  [[nodiscard]] std::optional<Layout> below_header(RowIterator header) const {
    auto first = header + 1;
    Cells units;
    if (first != end() && first->numeric_cells == 0 && is_units_row(first->cells)) {
      units = (first++)->cells;
    }
    if (first == end()) return std::nullopt;
    const std::string_view text = header->lines.text();
    Cells names = names_in(*header);
    if (has_row_names(*header, first)) names.insert(names.begin(), text.substr(0, 0));
    const std::int64_t line = header->lines.number();
    Layout layout{first->lines, sample_.separator,
                  names.size(), line,
                  names,        find_axes(file_, names, line, choice_)};
    check_units(file_, layout, text, units, choice_);
    return layout;
  }

  [[nodiscard]] Layout without_header(const Row& first) const {
    Layout layout{first.lines, sample_.separator, first.cells.size(), first.lines.number(),
                  {},          numbered_};
    const auto& comments = first.lines.comments();
    for (auto comment = comments.rbegin(); comment != comments.rend(); ++comment) {
      if (adopt_commented_header(*comment, layout)) break;
    }
    if (!layout.axes && !choice_.empty()) {
      file_.fail("no header names the columns {}; {} also takes numbers, from 1", listed(choice_),
                 the_option("columns"));
    }
    return layout;
  }

  /// NumPy and CloudCompare, among others, write the header as a comment.
  bool adopt_commented_header(const Lines::Comment& comment, Layout& layout) const {
    const auto is_header = [&](const Cells& names) {
      return (!choice_.empty() || std::ranges::count_if(names, names_an_axis) == 3) &&
             names_the_axes(names, comment.line);
    };
    Cells names;
    if (!split(comment.text, layout.separator, names) || names.size() != layout.width ||
        !is_header(names)) {
      names = words_of(comment.text);
    }
    if (!is_header(names)) return false;
    const std::optional<Axes> axes = find_axes(file_, names, comment.line, choice_);
    if (names.size() == layout.width) {
      layout.names = names;
      layout.axes = axes;
      check_units(file_, layout, comment.text, {}, choice_);
    } else if (choice_.empty() && axes && !std::ranges::is_sorted(*axes)) {
      file_.fail_at_line(comment.line,
                         "the comment names the axes in another order than x, y, z, but does not "
                         "match the {} columns; {}",
                         layout.width, ask_for_columns());
    }
    return !layout.names.empty();
  }

  [[noreturn]] void refuse_header(const Row& row) const {
    file_.fail_at_line(row.lines.number(), "{} is neither a point nor a header that names {}; {}",
                       row.quoted(), choice_.empty() || numbered_ ? "x, y and z" : listed(choice_),
                       ask_for_columns());
  }

  const FileContext& file_;
  Sample sample_;
  Choice choice_;
  /// The axes, if all three are chosen by number.
  std::optional<Axes> numbered_;
};

}  // namespace

std::optional<Layout> find_layout(const FileContext& file, std::string_view text, Choice choice) {
  Sample sample = take_sample(text);
  if (sample.rows.empty()) return std::nullopt;
  std::optional<Layout> layout = LayoutFinder(file, std::move(sample), choice).find();
  if (layout) check_field_count(file, layout->width, "column");
  if (layout && layout->axes) check_axes(file, *layout->axes, layout->width);
  return layout;
}

}  // namespace tetrefine::io::table
