#include "table/plain_row.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "common/text/numbers.hpp"
#include "common/text/text.hpp"
#include "table/rows.hpp"

namespace tetrefine::io::table {
namespace {

/// A double holds every whole number of this many digits.
constexpr std::size_t exact_digits = 15;
constexpr std::array<double, exact_digits> powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};

class Cursor {
 public:
  Cursor(std::string_view line, char separator)
      : next_(line.data()), end_(next_ + line.size()), separator_(separator) {
    skip_padding();
  }

  [[nodiscard]] bool is_done() const { return next_ == end_; }

  /// Each takes a cell and its padding. If it cannot, it returns false and stays.
  bool take_number(ParsedCell& cell) {
    if (is_done() || *next_ > '9') return false;  // spares a label the parser
    // The cell still holds the previous row's text, and a column's numbers are much alike.
    const char* last = cell.text.size() <= exact_digits ? parse_short(cell) : nullptr;
    if (last == nullptr) last = parse_any(cell);
    if (last == nullptr || !is_cell_end(last)) return false;
    cell.text = {next_, last};
    next_ = last;
    skip_padding();
    return true;
  }

  bool take_text(std::string_view& cell) {
    if (!is_done() && *next_ == '"') return take_quoted(cell);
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
  bool take_quoted(std::string_view& cell) {
    const char* const quote = std::find(next_ + 1, end_, '"');
    if (quote == end_ || !is_cell_end(quote + 1)) return false;
    cell = trimmed({next_ + 1, quote});
    next_ = quote + 1;
    skip_padding();
    return true;
  }

  [[nodiscard]] bool is_cell_end(const char* at) const {
    return at == end_ || ends_cell(*at) || (*at == '\r' && at + 1 == end_);
  }

  [[nodiscard]] bool is_decimal_comma(const char* at) const {
    return separator_ != ',' && end_ - at > 1 && at[0] == ',' && is_digit(at[1]);
  }

  /// Few digits and no exponent: both terms of the quotient are exact, so it is rounded correctly.
  const char* parse_short(ParsedCell& cell) const {
    const char* const first = *next_ == '-' ? next_ + 1 : next_;
    const char* at = first;
    std::uint64_t digits = 0;
    const auto add_digits = [&] {
      for (; at != end_ && is_digit(*at); ++at)
        digits = 10 * digits + static_cast<unsigned>(*at - '0');
    };
    add_digits();
    if (at == first) return nullptr;
    cell.mark = is_decimal_comma(at) ? ',' : '.';
    if (at != end_ && *at == cell.mark) ++at;
    const char* const fraction = at;
    add_digits();
    if (static_cast<std::size_t>(at - first) > exact_digits) return nullptr;
    if (at != end_ && (*at == 'e' || *at == 'E')) return nullptr;
    const double size = static_cast<double>(static_cast<std::int64_t>(digits)) /
                        powers_of_ten[static_cast<std::size_t>(at - fraction)];
    cell.value = first == next_ ? size : -size;
    return at;
  }

  const char* parse_any(ParsedCell& cell) const {
    const char* last = parse_prefix(next_, end_, cell.value);
    cell.mark = last != nullptr && is_decimal_comma(last) ? ',' : '.';
    if (cell.mark == '.') return last;
    const fast_float::parse_options comma(fast_float::chars_format::general, ',');
    return fast_float::from_chars_advanced(next_, end_, cell.value, comma).ptr;
  }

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
