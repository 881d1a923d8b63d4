#pragma once

#include <string_view>
#include <vector>

#include "common/text/numbers.hpp"

namespace tetrefine::io::table {

using Cells = std::vector<std::string_view>;

/// As a separator, a space stands for any run of spaces and tabs.
inline constexpr char white_space = ' ';

/// Takes the cells of a line one by one, trimmed and unquoted, up to a closing comment.
class Cursor {
 public:
  Cursor(std::string_view line, char separator);

  [[nodiscard]] bool is_done() const { return is_done_; }

  /// Returns false at the end, and if a quote is left open or is followed by more text.
  bool take(std::string_view& cell);

  /// The same in one pass with parsing, but only for a plain number with that decimal mark.
  /// `cell` comes in as the one above, since a column's numbers are much alike.
  bool take_number(std::string_view& cell, char mark, double& value) {
    if (rest_.empty() || rest_.front() > '9') return false;  // spares a label the parser
    const char* const end = rest_.data() + rest_.size();
    const char* last = cell.size() <= exact_digits ? parse_short(mark, value) : nullptr;
    if (last == nullptr) {
      const fast_float::parse_options options(fast_float::chars_format::general, mark);
      last = fast_float::from_chars_advanced(rest_.data(), end, value, options).ptr;
    }
    if (last == rest_.data() || last[-1] == ',' || (last != end && !ends_cell(*last))) return false;
    cell = {rest_.data(), last};
    pass(cell.size());
    return true;
  }

 private:
  /// A double holds every whole number of this many digits.
  static constexpr std::size_t exact_digits = 15;

  /// Few digits and no exponent: both terms of the quotient are exact, so it is rounded correctly.
  /// With fast_float alone, a survey's table takes a quarter more instructions.
  const char* parse_short(char mark, double& value) const {
    const char* const end = rest_.data() + rest_.size();
    const char* const first = rest_.data() + (rest_[0] == '-' ? 1 : 0);
    const char* at = first;
    double digits = 0, scale = rest_[0] == '-' ? -1 : 1;
    for (; at != end && is_digit(*at); ++at) digits = 10 * digits + (*at - '0');
    if (at == first) return nullptr;
    if (at != end && *at == mark) ++at;
    for (; at != end && is_digit(*at); ++at, scale *= 10) digits = 10 * digits + (*at - '0');
    value = digits / scale;
    const bool is_exact = static_cast<std::size_t>(at - first) <= exact_digits;
    return is_exact && (at == end || ends_cell(*at)) ? at : nullptr;
  }

  [[nodiscard]] bool ends_cell(char c) const {
    return separator_ == white_space ? is_blank(c) : c == separator_;
  }
  /// Moves past a cell and its separator.
  void pass(std::size_t size) {
    is_done_ = size == rest_.size();
    rest_.remove_prefix(is_done_ ? size : size + 1);
    skip_padding();
  }
  void skip_padding() {
    while (!rest_.empty() && is_blank(rest_[0]) && (rest_[0] != '\t' || separator_ != '\t')) {
      rest_.remove_prefix(1);
    }
    if (rest_.empty() && separator_ == white_space) is_done_ = true;
  }

  std::string_view rest_;
  char separator_;
  bool is_done_ = false;
};

/// Takes all the cells, and returns whether their quotes were sound.
bool split(std::string_view line, char separator, Cells& cells);

}  // namespace tetrefine::io::table
