#include "table/body.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/files/parallel.hpp"
#include "common/records/records.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io::table {
namespace {

/// A block has about as many rows as a batch of records.
constexpr std::size_t block_bytes = 64 * records_per_batch;

}  // namespace

Body::Body(const FileContext& file, const Layout& layout) : file_(file), layout_(layout) {
  for (std::string_view rest = layout.first.onward(); !rest.empty();) {
    const std::size_t size = std::min(rest.find('\n', block_bytes), rest.size() - 1) + 1;
    blocks_.push_back({rest.substr(0, size)});
    rest.remove_prefix(size);
  }
  for_each_range(blocks_.size(), 1, [&](std::size_t i, std::size_t) {
    std::size_t lines = 0;
    for (std::string_view rest = blocks_[i].text; !rest.empty(); ++lines) take_until(rest, '\n');
    blocks_[i].max_rows = lines;
  });
  std::int64_t lines = layout.first.number() - 1;
  for (Block& block : blocks_) {
    block.lines_above = std::exchange(lines, lines + static_cast<std::int64_t>(block.max_rows));
    // A row takes a byte for each column, so blank lines under a wide header need no room.
    block.max_rows =
        std::min(block.max_rows, (block.text.size() + 1) / std::max<std::size_t>(layout.width, 1));
    max_rows_ += block.max_rows;
  }
}

void Body::refuse_row(const Lines& lines) const {
  Cells cells;
  if (!split(lines.text(), layout_.separator, cells)) {
    file_.fail_at_line(lines.number(), "a quoted cell does not end with its closing quote");
  }
  while (cells.size() > layout_.width && cells.back().empty()) cells.pop_back();
  file_.fail_at_line(lines.number(), "the row has {}, but line {} has {}",
                     counted(cells.size(), "column"), layout_.line, layout_.width);
}

void Body::read_row(const Lines& lines, Cells& cells, Numbers& numbers) const {
  Cursor cursor(lines.text(), layout_.separator);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    auto& [values, survey] = numbers.columns[i];
    std::string_view& cell = cells[i];
    const char mark = survey.comma && layout_.separator != ',' ? ',' : '.';
    double value = 0;
    if (cursor.take_number(cell, mark, value)) {
      const bool has_comma = mark == ',' && std::ranges::find(cell, ',') != cell.end();
      survey.add_number(value, has_comma ? ',' : '.', cell, lines.number());
    } else {
      if (!cursor.take(cell)) refuse_row(lines);
      value = survey.add(cell, lines.number());
    }
    values.push_back(value);
  }
  for (std::string_view extra; !cursor.is_done();) {
    if (!cursor.take(extra) || !extra.empty()) refuse_row(lines);
  }
  numbers.lines.push_back(lines.number());
  numbers.last_row = lines.text();
}

Numbers Body::with_room_for(std::size_t rows) const {
  Numbers numbers{.columns = std::vector<Column>(layout_.width)};
  detail::reserve_in_huge_pages(numbers.lines, rows);
  for (Column& column : numbers.columns) detail::reserve_in_huge_pages(column.values, rows);
  return numbers;
}

Numbers Body::read_numbers() const {
  const auto read_block = [&](std::size_t i) {
    Numbers part = with_room_for(blocks_[i].max_rows);
    Lines lines = layout_.first.within(blocks_[i].text, blocks_[i].lines_above);
    Cells cells(layout_.width);
    while (true) {
      const bool has_row = lines.next();
      if (!lines.comments().empty()) append(part.comments, lines.comments());
      if (!has_row) return part;
      read_row(lines, cells, part);
    }
  };
  Numbers all = with_room_for(max_rows_);
  all.comments = layout_.first.comments();
  convert_each(blocks_.size(), read_block, [&](const Numbers& part) {
    append(all.lines, part.lines);
    append(all.comments, part.comments);
    if (!part.lines.empty()) all.last_row = part.last_row;
    for (std::size_t i = 0; i < layout_.width; ++i) {
      append(all.columns[i].values, part.columns[i].values);
      all.columns[i].survey.merge(part.columns[i].survey);
    }
  });
  return all;
}

std::vector<std::vector<std::string>> Body::read_texts(std::span<const std::size_t> columns) const {
  using Texts = std::vector<std::vector<std::string>>;
  const auto read_block = [&](std::size_t block) {
    Texts part(columns.size());
    for (auto& texts : part) texts.reserve(blocks_[block].max_rows);
    for (Lines lines = layout_.first.within(blocks_[block].text, 0); lines.next();) {
      Cursor cursor(lines.text(), layout_.separator);
      std::string_view cell;
      for (std::size_t column = 0, i = 0; i < columns.size() && cursor.take(cell); ++column) {
        if (column == columns[i]) part[i++].push_back(text_in(cell));
      }
    }
    return part;
  };
  Texts all(columns.size());
  for (auto& texts : all) detail::reserve_in_huge_pages(texts, max_rows_);
  convert_each(columns.empty() ? 0 : blocks_.size(), read_block, [&](Texts& part) {
    for (std::size_t i = 0; i < all.size(); ++i)
      std::ranges::move(part[i], std::back_inserter(all[i]));
  });
  return all;
}

}  // namespace tetrefine::io::table
