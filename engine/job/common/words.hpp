#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tetrefine/context.hpp"

namespace tetrefine::job {

/// How many points, cells or vertices a message names.
inline constexpr std::size_t most_named = 5;

/// Such as "1 cell" or "12,345 unused vertices".
[[nodiscard]] inline std::string counted(std::size_t count, std::string_view noun) {
  if (count != 1 && noun.ends_with("hedron"))
    return fmt::format("{} {}a", fmt::group_digits(count), noun.substr(0, noun.size() - 2));
  const bool is_irregular = count != 1 && noun.ends_with("vertex");
  if (is_irregular) noun.remove_suffix(2);
  const char* ending = is_irregular ? "ices" : count == 1 ? "" : noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, ending);
}

/// The line that ends a list of the first few of `count` items, if there are others.
[[nodiscard]] inline std::string and_more(std::size_t count) {
  if (count <= most_named) return {};
  return fmt::format("\nand {} more", fmt::group_digits(count - most_named));
}

/// Such as "(1, 0.5, 0)", with the digits to read back as the same point.
[[nodiscard]] inline std::string spelled(const Point& point) {
  return fmt::format("({}, {}, {})", point.x, point.y, point.z);
}

[[nodiscard]] inline const char* spelled(Backend backend) {
  return backend == Backend::cuda ? "cuda" : "cpu";
}

/// Whether a group or a field only carries a deck's cards, and so means nothing to the user.
[[nodiscard]] inline bool serves_deck(std::string_view name) { return name.starts_with("deck:"); }

/// Of the regions that have any.
inline std::map<std::int32_t, std::string> names_of_regions(const std::vector<Group>& groups) {
  std::map<std::int32_t, std::string> names;
  for (const Group& group : groups) {
    if (group.dimension == 3 && !serves_deck(group.name)) names.emplace(group.number, group.name);
  }
  return names;
}

[[nodiscard]] inline const char* name_of(CellShape shape) {
  return std::array{"line",    "triangle", "quadrangle", "tetrahedron",
                    "pyramid", "prism",    "hexahedron"}
      .at(static_cast<std::size_t>(shape));
}

}  // namespace tetrefine::job
