#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

/// Small operations on text. None depends on the locale.
namespace tetrefine::io {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
constexpr bool is_space(char c) { return is_blank(c) || c == '\n'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Removes and returns what stands before the first `end`, which goes too; or else all the text.
constexpr std::string_view take_until(std::string_view& text, char end) {
  const std::string_view front = text.substr(0, text.find(end));
  text.remove_prefix(front.size() + (front.size() < text.size() ? 1 : 0));
  return front;
}

[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string upper_case(std::string_view text);

/// The text itself if it is UTF-8. Otherwise it is taken to be Windows-1252, and converted.
[[nodiscard]] std::string as_utf8(std::string_view text);
/// The byte-order mark decides the order. Nothing if the bytes are not valid.
[[nodiscard]] std::optional<std::string> from_utf16(std::string_view bytes);

/// UTF-8 with a question mark for each control character.
[[nodiscard]] std::string printable(std::string_view text);

/// A piece of a file for a message: printable, short and in quotes.
[[nodiscard]] std::string excerpt(std::string_view text);

/// "a, b and c"
[[nodiscard]] std::string listed(std::span<const std::string> items,
                                 std::string_view conjunction = "and");

/// "1 prism", "60 prisms", "8 hexahedra"
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace tetrefine::io
