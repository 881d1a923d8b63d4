#include "engine/job/outputs/csv.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace tetrefine::job {
namespace {

constexpr std::string_view formula_starts = "=+-@";
/// A spreadsheet that is set to other separators starts a cell after these, even within quotes.
constexpr std::string_view cell_ends = ";\t\r\n";

bool is_among(char character, std::string_view set) {
  return set.find(character) != std::string_view::npos;
}

/// A sign, digits with their marks, and perhaps an exponent.
bool is_signed_number(std::string_view text) {
  const auto skip = [&](std::string_view set, std::size_t most = std::string_view::npos) {
    const std::size_t count = std::min({text.find_first_not_of(set), text.size(), most});
    text.remove_prefix(count);
    return count > 0;
  };
  constexpr std::string_view digits = "0123456789";
  if (!skip("+-", 1)) return false;
  skip(".,", 1);
  if (!skip(digits)) return false;
  while (skip(".,", 1) && skip(digits)) continue;
  if (!skip("eEdD", 1)) return text.empty();
  skip("+-", 1);
  return skip(digits) && text.empty();
}

std::string without_formulas(std::string_view text) {
  if (is_signed_number(text)) return std::string(text);
  std::string safe;
  bool at_start = true;
  for (const char character : text) {
    if (at_start && is_among(character, formula_starts)) safe += '\'';
    safe += character;
    at_start = is_among(character, cell_ends) || (at_start && is_among(character, " \""));
  }
  return safe;
}

}  // namespace

std::string csv_text(std::string_view text) {
  const std::string safe = without_formulas(text);
  const bool is_plain = text.find_first_of(",\";\t\r\n") == std::string_view::npos &&
                        !text.starts_with(' ') && !text.ends_with(' ');
  return is_plain ? safe : (std::ostringstream() << std::quoted(safe, '"', '"')).str();
}

}  // namespace tetrefine::job
