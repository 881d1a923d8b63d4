#include "gmsh/output.hpp"

#include <algorithm>

#include "common/text/text.hpp"

namespace tetrefine::io::gmsh {

std::string held_name(std::string_view name, std::string_view suffix) {
  // Gmsh reads a name from a line of 255 bytes, up to the next double quote. It has no escapes.
  constexpr std::size_t max_bytes = 250;
  std::string held = printable(name);
  std::ranges::replace(held, '"', '\'');
  std::size_t size = std::min(held.size(), max_bytes - suffix.size());
  while ((held[size] & 0xC0) == 0x80) --size;  // not within a character
  held.resize(size);
  return held.append(suffix);
}

void warn_if_renamed(const FileContext& file, std::string_view name) {
  if (const std::string held = held_name(name); held != name) {
    file.warn("Gmsh cannot hold the name {}; it is {}", excerpt(name), excerpt(held));
  }
}

}  // namespace tetrefine::io::gmsh
