#include "common/text/text.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "common/text/recode.hpp"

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
  std::string converted;
  while (!text.empty()) {
    // In short pieces, so that many bad bytes do not each cost room for all the rest.
    const std::string_view piece = text.substr(0, 256);
    const std::size_t taken = append_as_utf8(converted, piece, "WINDOWS-1252").value_or(0);
    text.remove_prefix(taken);
    if (taken == piece.size()) continue;
    // A byte with no meaning in that code page.
    converted += static_cast<unsigned char>(text.front()) < 0x80 ? text.front() : '?';
    text.remove_prefix(1);
  }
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
