#include "csv.hpp"

namespace tetrefine::app {
namespace {

constexpr std::string_view formula_starts = "=+-@";
/// A spreadsheet that is set to other separators starts a cell after these, even within quotes.
constexpr std::string_view cell_ends = ";\t\r\n";

bool is_among(char character, std::string_view set) {
  return set.find(character) != std::string_view::npos;
}

std::string without_formulas(std::string_view text) {
  std::string safe;
  bool at_start = true;
  for (const char character : text) {
    if (at_start && is_among(character, formula_starts)) safe += '\'';
    safe += character;
    at_start = is_among(character, cell_ends) || (at_start && is_among(character, " \""));
  }
  return safe;
}

std::string in_quotes(std::string_view text) {
  std::string field = "\"";
  for (const char character : text) field.append(character == '"' ? 2 : 1, character);
  return field + '"';
}

}  // namespace

std::string csv_text(std::string_view text) {
  const std::string safe = without_formulas(text);
  const bool is_plain = text.find_first_of(",\";\t\r\n") == std::string_view::npos &&
                        !text.starts_with(' ') && !text.ends_with(' ');
  return is_plain ? safe : in_quotes(safe);
}

}  // namespace tetrefine::app
