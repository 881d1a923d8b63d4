#include "table/sample.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/text/text.hpp"
#include "table/cell.hpp"

namespace tetrefine::io::table {
namespace {

using Row = Sample::Row;

constexpr std::size_t sample_size = 200;

Row cut_row(const Lines& lines, char separator) {
  Row row{lines};
  split(lines.text(), separator, row.cells);  // the cells before a faulty quote still count
  while (row.cells.size() > 1 && row.cells.back().empty()) row.cells.pop_back();
  for (const std::string_view cell : row.cells) {
    row.numbers += number_in(cell).has_value();
    row.numeric_cells += looks_numeric(cell);
  }
  return row;
}

/// "E" for E12, and nothing for a number.
std::string_view series_of(std::string_view label) {
  return label.substr(0, number_in(label) ? 0 : label.find_first_of("0123456789"));
}

/// Tells a row whose label starts with a comment mark, like #2, from a comment. Among `unmarked`
/// points, such a label has a number and, without its mark, is not of their series: #E2 among E1
/// and E3 is a row that was put aside, and so is any among rows that start with numbers.
Lines::RowTest test_of_marked_rows(const Sample& unmarked, char separator) {
  std::set<std::string_view> series;
  for (const Row& row : unmarked.rows) {
    if (row.numbers >= 3) series.insert(series_of(row.cells.front()));
  }
  if (series.contains("")) return {};
  return [series, separator, width = unmarked.width](std::string_view line) {
    Cells cells;
    if (!split(line, separator, cells) || cells.empty() || cells.front().empty()) return false;
    const std::string_view label = cells.front().substr(comment_mark(cells.front()));
    const auto is_number = [](std::string_view cell) { return number_in(cell).has_value(); };
    if (label.empty() || is_blank(label.front()) || comment_mark(label) > 0 ||
        std::count_if(cells.begin() + 1, cells.end(), is_number) < 3) {
      return false;
    }
    return series.empty() ||
           (std::ranges::any_of(label, is_digit) && !series.contains(series_of(label)) &&
            (separator != white_space || cells.size() == width));
  };
}

Sample cut_rows(Lines lines, char separator) {
  Sample sample{separator};
  std::map<std::size_t, std::size_t> rows_by_width;
  while (sample.rows.size() < sample_size && lines.next()) {
    const Row& row = sample.rows.emplace_back(cut_row(lines, separator));
    if (row.numeric_cells < 2) continue;
    const std::size_t count = ++rows_by_width[row.cells.size()];
    if (count >= rows_by_width[sample.width]) sample.width = row.cells.size();
  }
  return sample;
}

/// Tabs that only line the columns up come in varying numbers, and are white space.
bool has_uneven_tabs(const Sample& sample) {
  std::set<std::ptrdiff_t> counts;
  for (const Row& row : sample.rows) {
    if (row.numbers >= 3) counts.insert(std::ranges::count(row.lines.text(), '\t'));
  }
  return counts.size() > 1;
}

/// The first of the samples that finds nearly as many points as any, or null if none finds one.
Sample* find_fittest(std::vector<Sample>& samples, std::size_t Row::*count) {
  const auto points_in = [&](const Sample& sample) {
    return std::ranges::count_if(sample.rows, [&](const Row& row) { return row.*count >= 3; });
  };
  const auto most = points_in(*std::ranges::max_element(samples, {}, points_in));
  for (Sample& sample : samples) {
    if (2 * points_in(sample) > most) return &sample;
  }
  return nullptr;
}

/// `lines_for` takes a separator.
template <typename LinesFor>
Sample cut_at_fittest_separator(const LinesFor& lines_for) {
  std::vector<Sample> samples;
  // The comma comes late, as it may be a decimal comma or stand in a label.
  for (const char separator : {';', '\t', '|', ',', white_space}) {
    samples.push_back(cut_rows(lines_for(separator), separator));
    if (separator == '\t' && has_uneven_tabs(samples.back())) samples.pop_back();
  }
  for (const auto count : {&Row::numbers, &Row::numeric_cells}) {
    if (Sample* fittest = find_fittest(samples, count)) return std::move(*fittest);
  }
  return std::move(*std::ranges::max_element(samples, {}, [](const Sample& sample) {
    return sample.rows.empty() ? 0 : sample.rows.back().cells.size();
  }));
}

}  // namespace

std::string Sample::Row::quoted() const { return excerpt(trimmed(lines.text())); }

Sample take_sample(std::string_view text) {
  const Sample unmarked = cut_at_fittest_separator([&](char) { return Lines(text); });
  const auto lines_for = [&](char separator) {
    return Lines(text, test_of_marked_rows(unmarked, separator));
  };
  if (unmarked.width == 0) return cut_at_fittest_separator(lines_for);
  return cut_rows(lines_for(unmarked.separator), unmarked.separator);
}

}  // namespace tetrefine::io::table
