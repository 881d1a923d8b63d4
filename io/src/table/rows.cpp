#include "table/rows.hpp"

#include <algorithm>
#include <array>

#include "common/text/text.hpp"

namespace tetrefine::io::table {
namespace {

bool starts_with_failed_formula(std::string_view line) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return line.starts_with(error); });
}

/// A spreadsheet saves an empty row as its separators.
bool is_empty_row(std::string_view line) {
  return std::ranges::all_of(
      line, [](char c) { return is_blank(c) || c == ',' || c == ';' || c == '|' || c == '"'; });
}

}  // namespace

std::size_t comment_mark(std::string_view line) {
  if (line.starts_with("//")) return 2;
  if (line.front() == '#') return starts_with_failed_formula(line) ? 0 : 1;
  return line.front() == '%' || line.front() == '!' ? 1 : 0;
}

bool Lines::next() {
  comments_.clear();
  while (!rest_.empty()) {
    line_ = take_until(rest_, '\n');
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
