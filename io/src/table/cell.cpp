#include "table/cell.hpp"

#include <algorithm>
#include <array>

#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::table {
namespace {

constexpr std::string_view minus_sign = "\xE2\x88\x92";
constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view narrow_space = "\xE2\x80\xAF";

constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// NaN and infinity are the only numbers that are spelled in letters.
std::optional<double> parse_word(std::string_view cell) {
  const char last = static_cast<char>(cell.back() | 0x20);  // in lower case
  return last == 'n' || last == 'f' || last == 'y' ? parse<double>(cell) : std::nullopt;
}

/// Fortran drops the letter of an exponent with three digits: 1.5-100.
bool starts_bare_exponent(std::string_view cell, std::size_t i) {
  return (cell[i] == '+' || cell[i] == '-') && i + 4 == cell.size() && i > 0 &&
         is_digit(cell[i - 1]) && cell.find('.') < i;
}

/// Spells the cell as C would, and parses that.
std::optional<double> parse_respelled(std::string_view cell) {
  std::array<char, 128> spelling;
  std::size_t size = 0;
  if (cell.size() >= spelling.size()) return std::nullopt;
  if (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
  if (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
  if (cell.starts_with(minus_sign)) {
    cell.remove_prefix(minus_sign.size());
    spelling[size++] = '-';
  }
  for (std::size_t i = 0; i < cell.size(); ++i) {
    char c = cell[i];
    if (!is_digit(c)) {
      if (starts_bare_exponent(cell, i)) spelling[size++] = 'e';
      if (c == 'D' || c == 'd') c = 'e';
      if (c == ',' && i + 1 < cell.size() && is_digit(cell[i + 1])) c = '.';
    }
    spelling[size++] = c;
  }
  return parse<double>({spelling.data(), size});
}

/// "1,250.5", "1.250,5" and "1 250,5". The decimal mark shows what the other marks are.
std::optional<double> parse_grouped(std::string_view cell) {
  constexpr std::array<std::string_view, 6> separators{",",         ".", " ", "'", no_break_space,
                                                       narrow_space};
  const std::size_t mark = cell.find_last_of(".,");
  if (mark == std::string_view::npos) return std::nullopt;
  for (const std::string_view separator : separators) {
    const std::size_t first = cell.find(separator);
    if (first >= mark || separator.front() == cell[mark]) continue;
    const std::size_t sign = cell.front() == '-' || cell.front() == '+' ? 1 : 0;
    if (first == sign || first > sign + 3 || cell[sign] == '0') return std::nullopt;
    std::string joined(cell.substr(0, first));
    std::string_view groups = cell.substr(first, mark - first);
    while (groups.starts_with(separator) && groups.size() >= separator.size() + 3) {
      joined += groups.substr(separator.size(), 3);
      groups.remove_prefix(separator.size() + 3);
    }
    return groups.empty() ? parse_respelled(joined.append(cell.substr(mark))) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> number_in(std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  if (is_letter(cell.front())) return parse_word(cell);
  if (const std::optional<double> plain = parse<double>(cell)) return plain;
  const std::optional<double> respelled = parse_respelled(cell);
  return respelled ? respelled : parse_grouped(cell);
}

bool looks_numeric(std::string_view cell) {
  const auto is_alphanumeric = [](char c) { return is_digit(c) || is_letter(c); };
  const auto first = std::ranges::find_if(cell, is_alphanumeric);
  return first != cell.end() && (is_digit(*first) || parse_word(cell));
}

bool may_group_thousands(std::string_view number) {
  number.remove_prefix(std::min(number.find_first_of("0123456789,"), number.size()));
  const std::size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.front() != '0' && number.size() == comma + 4 &&
         std::ranges::all_of(number.substr(comma + 1), is_digit);
}

std::string text_in(std::string_view cell) {
  const auto is_plain = [](unsigned char c) { return c < 0x80 && c != '"' && c != '\r'; };
  if (std::ranges::all_of(cell, is_plain)) return std::string(cell);
  std::string text = as_utf8(cell);
  std::size_t size = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' && text[at + 1] == '"') ++at;
    text[size++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(size);
  return text;
}

}  // namespace tetrefine::io::table
