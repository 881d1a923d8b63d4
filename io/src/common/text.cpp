#include "common/text.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include <fmt/core.h>
#include <iconv.h>

namespace tetrefine::io {
namespace {

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return true;
  int awaited = 0;
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<unsigned char>(c));
    const bool continues = ones == 1;
    if (continues != (awaited > 0) || ones > 4) return false;
    awaited = continues ? awaited - 1 : std::max(ones - 1, 0);
  }
  return awaited == 0;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string bytes(text);
  std::string converted(3 * bytes.size(), '\0');
  char* source = bytes.data();
  char* target = converted.data();
  std::size_t source_left = bytes.size();
  std::size_t target_left = converted.size();
  iconv_t converter = ::iconv_open("UTF-8", "WINDOWS-1252");
  const bool is_open = reinterpret_cast<std::intptr_t>(converter) != -1;
  while (source_left > 0) {
    if (is_open) ::iconv(converter, &source, &source_left, &target, &target_left);
    if (source_left == 0) break;
    // A byte with no meaning in that code page.
    const char byte = *source++;
    *target++ = static_cast<unsigned char>(byte) < 0x80 ? byte : '?';
    --source_left;
    --target_left;
  }
  if (is_open) ::iconv_close(converter);
  converted.resize(converted.size() - target_left);
  return converted;
}

std::string printable(std::string_view text) {
  std::string result = as_utf8(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t limit = 60;
  return fmt::format("\"{}{}\"", printable(text.substr(0, limit)),
                     text.size() > limit ? "..." : "");
}

std::string listed(std::span<const std::string> items, std::string_view conjunction) {
  std::string list;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) list += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    list += items[i];
  }
  return list;
}

std::string counted(std::size_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (noun.ends_with("hedron"))
    return fmt::format("{} {}a", count, noun.substr(0, noun.size() - 2));
  return fmt::format("{} {}s", count, noun);
}

}  // namespace tetrefine::io
