#include "text.hpp"

#include <fmt/core.h>

namespace tetrefine::app {

std::string grouped(std::size_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun == "vertex") return grouped(count) + " vertices";
  return fmt::format("{} {}s", grouped(count), noun);
}

std::string spelled(const Point& point) {
  return fmt::format("({}, {}, {})", point.x, point.y, point.z);
}

std::string printable(std::string_view text) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
  };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // UTF-8 writes the second block of controls, U+0080 to U+009F, as 0xc2 and the code.
    const bool is_wide_control = byte(at) == 0xc2 && (byte(at + 1) & 0xe0U) == 0x80;
    if (is_wide_control) ++at;
    if (is_wide_control || byte(at) < 0x20 || byte(at) == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte(at));
    } else {
      shown += text[at];
    }
  }
  return shown;
}

}  // namespace tetrefine::app
