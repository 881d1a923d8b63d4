#include "table/body.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include <tbb/parallel_for.h>

#include "common/files/huge_pages.hpp"
#include "common/text/text.hpp"
#include "table/plain_row.hpp"

namespace tetrefine::io::table {
namespace {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr std::size_t block_bytes = 256;
#else
constexpr std::size_t block_bytes = std::size_t{1} << 19;
#endif

/// Like a loop in order, this throws the exception of the lowest index.
template <typename Action>
void for_each_block(std::size_t count, const Action& action) {
  if (count == 1) return action(0);
  std::vector<std::exception_ptr> failures(count);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t block) {
    try {
      action(block);
    } catch (...) {
      failures[block] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

std::size_t count_lines(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); ++count) {
    at = std::min(text.find('\n', at), text.size()) + 1;
  }
  return count;
}

}  // namespace

struct Body::Findings {
  std::vector<Survey> surveys;
  std::size_t row_count = 0;
  std::string_view last_row;
  std::vector<Lines::Comment> comments;
};

Body::Body(const FileContext& file, const Layout& layout) : file_(file), layout_(layout) {
  for (std::string_view rest = layout.first.onward(); !rest.empty();) {
    const std::size_t size = std::min(rest.find('\n', block_bytes), rest.size() - 1) + 1;
    blocks_.push_back({rest.substr(0, size)});
    rest.remove_prefix(size);
  }
  std::vector<std::size_t> counts(blocks_.size());
  for_each_block(blocks_.size(), [&](std::size_t i) { counts[i] = count_lines(blocks_[i].text); });
  for (std::size_t i = 0, lines = 0; i < blocks_.size(); lines += counts[i++]) {
    // A row takes a byte for each column, so blank lines under a wide header need no room.
    const std::size_t fitting =
        (blocks_[i].text.size() + 1) / std::max<std::size_t>(layout.width, 1);
    blocks_[i].lines_above = lines;
    blocks_[i].start = std::exchange(max_rows_, max_rows_ + std::min(counts[i], fitting));
  }
}

Lines Body::lines_of(const Block& block) const {
  const Lines& first = layout_.first;
  return first.within(block.text,
                      first.number() - 1 + static_cast<std::int64_t>(block.lines_above));
}

void Body::split_row(const Lines& lines, Cells& cells) const {
  if (!split(lines.text(), layout_.separator, cells)) {
    file_.fail_at_line(lines.number(), "a quoted cell does not end with its closing quote");
  }
  while (cells.size() > layout_.width && cells.back().empty()) cells.pop_back();
  if (cells.size() != layout_.width) {
    file_.fail_at_line(lines.number(), "the row has {}, but line {} has {}",
                       counted(cells.size(), "column"), layout_.line, layout_.width);
  }
}

Body::Findings Body::read_block(const Block& block, Numbers& numbers) const {
  std::vector<Survey> surveys(layout_.width);
  std::vector<ParsedCell> parsed(layout_.width);
  Cells cells;
  std::string_view last_row;
  std::size_t row = block.start;
  std::vector<Lines::Comment> comments;
  for (Lines lines = lines_of(block);; ++row) {
    const bool has_row = lines.next();
    if (!lines.comments().empty())
      std::ranges::copy(lines.comments(), std::back_inserter(comments));
    if (!has_row) break;
    last_row = lines.text();
    if (!parse_plain_row(lines.text(), layout_.separator, parsed)) {
      split_row(lines, cells);
      std::ranges::transform(cells, parsed.begin(),
                             [](std::string_view cell) { return ParsedCell{cell}; });
    }
    const std::int64_t line = numbers.lines[row] = lines.number();
    for (std::size_t i = 0; i < parsed.size(); ++i) {
      const auto& [cell, value, mark] = parsed[i];
      if (mark != '\0') surveys[i].add_number(value, mark, cell, line);
      numbers.columns[i].values[row] = mark != '\0' ? value : surveys[i].add(cell, line);
    }
  }
  return {std::move(surveys), row - block.start, last_row, std::move(comments)};
}

template <typename Value>
void Body::close_gaps(std::vector<Value>& values, std::span<const std::size_t> row_counts) const {
  Value* next = values.data();
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    Value* const rows = values.data() + blocks_[i].start;
    if (rows != next) std::move(rows, rows + row_counts[i], next);
    next += row_counts[i];
  }
  values.resize(static_cast<std::size_t>(next - values.data()));
}

Numbers Body::read_numbers() const {
  Numbers numbers{.columns = std::vector<Column>(layout_.width),
                  .comments = layout_.first.comments()};
  resize_in_huge_pages(numbers.lines, max_rows_);
  for (Column& column : numbers.columns) resize_in_huge_pages(column.values, max_rows_);
  std::vector<Findings> findings(blocks_.size());
  for_each_block(blocks_.size(),
                 [&](std::size_t i) { findings[i] = read_block(blocks_[i], numbers); });

  std::vector<std::size_t> row_counts;
  for (const auto& [surveys, row_count, last_row, comments] : findings) {
    numbers.comments.insert(numbers.comments.end(), comments.begin(), comments.end());
    row_counts.push_back(row_count);
    if (row_count > 0) split(last_row, layout_.separator, numbers.last_row);
    for (std::size_t i = 0; i < surveys.size(); ++i) numbers.columns[i].survey.merge(surveys[i]);
  }
  close_gaps(numbers.lines, row_counts);
  for (Column& column : numbers.columns) close_gaps(column.values, row_counts);
  return numbers;
}

std::vector<std::vector<std::string>> Body::read_texts(std::span<const std::size_t> columns) const {
  std::vector<std::vector<std::string>> texts(columns.size());
  if (columns.empty()) return texts;
  for (std::vector<std::string>& column : texts) resize_in_huge_pages(column, max_rows_);
  std::vector<std::size_t> row_counts(blocks_.size());
  for_each_block(blocks_.size(), [&](std::size_t block) {
    Cells cells;
    std::size_t row = blocks_[block].start;
    for (Lines lines = lines_of(blocks_[block]); lines.next(); ++row) {
      cells.resize(layout_.width);
      const bool is_cut = cut_leading_cells(lines.text(), layout_.separator,
                                            std::span(cells).first(columns.back() + 1));
      if (!is_cut) split_row(lines, cells);
      for (std::size_t i = 0; i < columns.size(); ++i) texts[i][row] = text_in(cells[columns[i]]);
    }
    row_counts[block] = row - blocks_[block].start;
  });
  for (std::vector<std::string>& column : texts) close_gaps(column, row_counts);
  return texts;
}

}  // namespace tetrefine::io::table
