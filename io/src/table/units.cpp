#include "table/units.hpp"

#include <algorithm>

#include "common/text/text.hpp"
#include "table/cell.hpp"

namespace tetrefine::io::table {
namespace {

constexpr std::string_view degrees = "degrees";

/// The unit that a word in lower case spells, or nothing.
std::string_view unit_named(std::string_view word) {
  // clang-format off
  constexpr auto spellings = std::to_array<std::array<std::string_view, 6>>({
      {"m", "metre", "meter", "masl", "mamsl", "mbgl"}, {"km", "kilometre", "kilometer"},
      {"cm", "centimetre", "centimeter"}, {"mm", "millimetre", "millimeter"},
      {"µm", "μm", "um", "micron"}, {"nm"}, {"ft", "foot", "feet", "ftus", "usft"},
      {"in", "inch", "inche"}, {"yd", "yard"}, {"mi", "mile"}, {degrees, "degree", "deg", "°"},
  });
  // clang-format on
  const bool is_plural = word.size() > 4 && word.ends_with('s');
  const std::string_view singular = word.substr(0, word.size() - (is_plural ? 1 : 0));
  for (const auto& names : spellings) {
    if (!word.empty() && std::ranges::count(names, singular) > 0) return names.front();
  }
  return {};
}

/// The last unit among the words, as in "(m asl)", "_ft" and "in metres".
std::string_view unit_among(std::string_view text) {
  constexpr std::string_view breaks = " \t\r,;|\"()[]_/.-";
  const std::string words = lower_case(text);
  std::string_view unit;
  for (std::size_t at = 0; (at = words.find_first_not_of(breaks, at)) != words.npos;) {
    const std::size_t end = std::min(words.find_first_of(breaks, at), words.size());
    const std::string_view named = unit_named(std::string_view(words).substr(at, end - at));
    // Before another word, "in" is no inch.
    if (!named.empty() || unit == "in") unit = named;
    at = end;
  }
  return unit;
}

/// What follows a column's first word, up to the next column's name.
std::string_view after_name(const Cells& names, std::size_t column, std::string_view header) {
  const std::string_view title(
      names[column].begin(), column + 1 < names.size() ? names[column + 1].begin() : header.end());
  return title.substr(std::min(title.find_first_of(" \t\r([_/"), title.size()));
}

}  // namespace

bool is_units_row(const Cells& cells) {
  const auto units = std::ranges::count_if(cells, [](std::string_view cell) {
    const bool is_bracketed =
        (cell.starts_with('(') || cell.starts_with('[')) && !looks_numeric(cell);
    return is_bracketed || cell == "-" || !unit_named(lower_case(cell)).empty();
  });
  // A row of dashes alone would be a point with its values missing.
  return units >= 3 && units > std::ranges::count(cells, "-");
}

void check_units(const FileContext& file, const Layout& layout, std::string_view header,
                 const Cells& units, Choice choice) {
  if (!layout.axes) return;
  std::string_view first_unit;
  char first_axis = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t column = (*layout.axes)[axis];
    if (column >= layout.names.size()) continue;
    std::string_view unit = unit_among(text_in(after_name(layout.names, column, header)));
    // Where blanks separate, a column with no unit has no cell.
    const std::size_t below = units.size() == 3 && layout.separator == white_space ? axis : column;
    if (unit.empty() && below < units.size()) unit = unit_among(text_in(units[below]));
    // Whoever chooses a longitude and a depth knows that they differ.
    if (unit.empty() || (unit == degrees && !choice.empty())) continue;
    if (!first_unit.empty() && unit != first_unit) {
      file.fail_at_line(layout.line,
                        "{} is in {}, but {} is in {}; convert the coordinates to one unit",
                        first_axis, first_unit, "xyz"[axis], unit);
    }
    first_unit = unit;
    first_axis = "xyz"[axis];
  }
}

}  // namespace tetrefine::io::table
