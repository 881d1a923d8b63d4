#include "table/plain_row.hpp"

#include "common/numbers.hpp"
#include "common/text.hpp"
#include "table/rows.hpp"

namespace tetrefine::io::table {
namespace {

class Cursor {
 public:
  Cursor(std::string_view line, char separator)
      : next_(line.data()), end_(next_ + line.size()), separator_(separator) {
    skip_padding();
  }

  [[nodiscard]] bool is_done() const { return next_ == end_; }

  /// Each takes a cell and its padding. If it cannot, it returns false and stays.
  bool take_number(ParsedCell& cell) {
    const char* last = parse_prefix(next_, end_, cell.value);
    if (last == nullptr) return false;
    cell.mark = '.';
    if (separator_ != ',' && end_ - last > 1 && last[0] == ',' && is_digit(last[1])) {
      cell.mark = ',';
      const fast_float::parse_options comma(fast_float::chars_format::general, ',');
      last = fast_float::from_chars_advanced(next_, end_, cell.value, comma).ptr;
    }
    if (last != end_ && !ends_cell(*last) && (*last != '\r' || last + 1 != end_)) return false;
    cell.text = {next_, last};
    next_ = last;
    skip_padding();
    return true;
  }

  bool take_text(std::string_view& cell) {
    const char* last = next_;
    for (; last != end_ && !ends_cell(*last); ++last) {
      if (*last == '"' || *last == '#') return false;
    }
    cell = trimmed({next_, last});
    next_ = last;
    skip_padding();
    return true;
  }

  /// Moves to the next cell, if there is one.
  bool take_separator() {
    if (is_done()) return false;
    if (separator_ != white_space) ++next_;
    skip_padding();
    return true;
  }

 private:
  [[nodiscard]] bool ends_cell(char c) const {
    return separator_ == white_space ? is_blank(c) : c == separator_;
  }
  void skip_padding() {
    while (next_ != end_ && is_blank(*next_) && (*next_ != '\t' || separator_ != '\t')) ++next_;
  }

  const char* next_;
  const char* end_;
  char separator_;
};

}  // namespace

bool parse_plain_row(std::string_view line, char separator, std::span<ParsedCell> cells) {
  Cursor cursor(line, separator);
  for (ParsedCell& cell : cells) {
    if (&cell != cells.data() && !cursor.take_separator()) return false;
    if (cursor.take_number(cell)) continue;
    cell.mark = '\0';
    if (!cursor.take_text(cell.text)) return false;
  }
  return cursor.is_done();
}

bool cut_leading_cells(std::string_view line, char separator, std::span<std::string_view> cells) {
  Cursor cursor(line, separator);
  for (std::string_view& cell : cells) {
    if (!cursor.take_text(cell)) return false;
    cursor.take_separator();
  }
  return true;
}

}  // namespace tetrefine::io::table
