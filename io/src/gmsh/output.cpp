#include "gmsh/output.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace tetrefine::io::gmsh {

std::string quoted_name(const FileContext& file, std::string_view name) {
  // Gmsh reads a name from a line of 255 bytes, up to the next double quote. It has no escapes.
  constexpr std::size_t max_bytes = 250;
  std::string held = printable(name);
  std::ranges::replace(held, '"', '\'');
  std::size_t size = std::min(held.size(), max_bytes);
  while ((held[size] & 0xC0) == 0x80) --size;  // not within a character
  held.resize(size);
  if (held != name)
    file.warn("Gmsh cannot hold the name {}; it is {}", excerpt(name), excerpt(held));
  return '"' + held + '"';
}

}  // namespace tetrefine::io::gmsh
