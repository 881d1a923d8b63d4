#pragma once

// Numbers and places, for messages.

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

/// The shortest text that reads back as the value.
inline std::string in_words(double value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

inline std::string in_words(const Point& point) {
  return "(" + in_words(point.x) + ", " + in_words(point.y) + ", " + in_words(point.z) + ")";
}

inline std::string count_in_words(double count) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), count < 1e15 ? "%.0f" : "%.3g", count);
  return text.data();
}

/// Such as "1.5 GB".
inline std::string bytes_in_words(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g %s", bytes, units[unit]);
  return text.data();
}

}  // namespace tetrefine
