#include "table/sample.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/text.hpp"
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

}  // namespace

std::string Sample::Row::quoted() const { return excerpt(trimmed(lines.text())); }

Sample take_sample(std::string_view text) {
  const Lines lines(text);
  std::vector<Sample> samples;
  // The comma comes late, as it may be a decimal comma or stand in a label.
  for (const char separator : {';', '\t', '|', ',', white_space}) {
    samples.push_back(cut_rows(lines, separator));
    if (separator == '\t' && has_uneven_tabs(samples.back())) samples.pop_back();
  }
  for (const auto count : {&Row::numbers, &Row::numeric_cells}) {
    if (Sample* fittest = find_fittest(samples, count)) return std::move(*fittest);
  }
  return std::move(*std::ranges::max_element(samples, {}, [](const Sample& sample) {
    return sample.rows.empty() ? 0 : sample.rows.back().cells.size();
  }));
}

}  // namespace tetrefine::io::table
