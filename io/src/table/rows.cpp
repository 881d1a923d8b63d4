#include "table/rows.hpp"

#include <algorithm>
#include <array>

#include "common/text/text.hpp"
#include "table/cell.hpp"

namespace tetrefine::io::table {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool starts_with_failed_formula(std::string_view line) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return line.starts_with(error); });
}

/// A spreadsheet saves an empty row as its separators.
bool is_empty_row(std::string_view line) {
  return std::ranges::all_of(
      line, [](char c) { return is_blank(c) || c == ',' || c == ';' || c == '|' || c == '"'; });
}

void skip_padding(std::string_view& rest, char separator) {
  const bool tab_separates = separator == '\t';
  while (!rest.empty() && is_blank(rest.front()) && !(tab_separates && rest.front() == '\t')) {
    rest.remove_prefix(1);
  }
}

/// The position of the quote that closes the one at the front. A doubled quote closes nothing.
std::size_t find_closing_quote(std::string_view text) {
  std::size_t quote = text.find('"', 1);
  while (quote != npos && text.substr(quote).starts_with("\"\"")) quote = text.find('"', quote + 2);
  return quote;
}

std::size_t find_cell_end(std::string_view rest, char separator) {
  if (separator != white_space) return std::min(rest.find(separator), rest.size());
  return static_cast<std::size_t>(std::ranges::find_if(rest, is_blank) - rest.begin());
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

bool split(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  std::string_view rest = without_comment(line, separator);
  while (true) {
    skip_padding(rest, separator);
    if (rest.empty() && separator == white_space) return true;
    const std::size_t quote = rest.starts_with('"') ? find_closing_quote(rest) : 0;
    if (quote == npos) return false;
    const std::size_t end = quote + find_cell_end(rest.substr(quote), separator);
    const std::string_view cell = trimmed(rest.substr(0, end));
    if (quote > 0 && cell.size() != quote + 1) return false;
    cells.push_back(quote > 0 ? trimmed(cell.substr(1, quote - 1)) : cell);
    if (end == rest.size()) return true;
    rest.remove_prefix(end + 1);
  }
}

std::size_t comment_mark(std::string_view line) {
  if (line.starts_with("//")) return 2;
  if (line.front() == '#') return starts_with_failed_formula(line) ? 0 : 1;
  return line.front() == '%' || line.front() == '!' ? 1 : 0;
}

bool Lines::next() {
  comments_.clear();
  while (!rest_.empty()) {
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
    ++number_;
    const std::string_view content = trimmed(line_);
    if (is_empty_row(content)) continue;
    const std::size_t mark = comment_mark(content);
    if (mark == 0 || (is_row_ && is_row_(line_))) return true;
    comments_.push_back({content.substr(mark), number_});
  }
  return false;
}

}  // namespace tetrefine::io::table
