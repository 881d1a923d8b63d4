#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::app {

/// With commas between the thousands, such as "12,345".
[[nodiscard]] std::string grouped(std::size_t number);

/// Such as "1 cell" or "12,345 cells".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

/// Such as "(1, 0.5, 0)", with the digits to read back as the same point.
[[nodiscard]] std::string spelled(const Point& point);

/// Spells control characters out, as in `\x1b`, so that a name cannot steer the terminal.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace tetrefine::app
