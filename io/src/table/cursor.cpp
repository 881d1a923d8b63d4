#include "table/cursor.hpp"

#include <algorithm>

#include "table/cell.hpp"

namespace tetrefine::io::table {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The position of the quote that closes the one at the front. A doubled quote closes nothing.
std::size_t find_closing_quote(std::string_view text) {
  std::size_t quote = text.find('"', 1);
  while (quote != npos && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote;
}

/// A label may hold a hash sign, so one starts a comment only after a number and a blank.
std::string_view without_comment(std::string_view line, char separator) {
  bool is_quoted = false;
  std::size_t start = line.find_first_not_of(" \t");
  for (std::size_t hash = 0; (hash = line.find('#', start + 1)) != npos; start = hash) {
    // A cell that reaches back to the previous sign is no number, however far back it goes.
    const std::string_view before = line.substr(start, hash - start);
    is_quoted ^= std::ranges::count(before, '"') % 2 != 0;
    if (!is_blank(before.back()) || is_quoted) continue;
    const std::string_view row = before.substr(0, before.find_last_not_of(" \t") + 1);
    const std::string_view last_cell = row.substr(row.find_last_of(separator) + 1);
    if (separator == white_space || number_in(trimmed(last_cell))) {
      return line.substr(0, start + row.size());
    }
  }
  return line;
}

}  // namespace

Cursor::Cursor(std::string_view line, char separator)
    : rest_(line.find('#') == npos ? line : without_comment(line, separator)),
      separator_(separator) {
  if (rest_.ends_with('\r')) rest_.remove_suffix(1);
  skip_padding();
}

bool Cursor::take(std::string_view& cell) {
  const std::size_t quote = rest_.starts_with('"') ? find_closing_quote(rest_) : 0;
  if (is_done_ || quote == npos) return false;
  std::size_t size = quote;
  while (size < rest_.size() && !ends_cell(rest_[size])) ++size;
  cell = trimmed(rest_.substr(0, size));
  if (quote > 0 && cell.size() != quote + 1) return false;
  if (quote > 0) cell = trimmed(cell.substr(1, quote - 1));
  pass(size);
  return true;
}

bool split(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  Cursor cursor(line, separator);
  for (std::string_view cell; cursor.take(cell);) cells.push_back(cell);
  return cursor.is_done();
}

}  // namespace tetrefine::io::table
