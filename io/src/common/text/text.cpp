#include "common/text/text.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/core.h>
#include <iconv.h>

#include "tetrefine/errors.hpp"

namespace tetrefine::io {
namespace {

/// Converts from one encoding to UTF-8.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding) : iconv_(::iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(iconv_) == -1) throw Error("iconv lacks " + encoding);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { ::iconv_close(iconv_); }

  /// Nothing if the bytes are not valid.
  std::optional<std::string> operator()(std::string_view bytes) const {
    std::string text(3 * bytes.size(), '\0');
    char* source = const_cast<char*>(bytes.data());  // iconv does not write to it
    char* target = text.data();
    std::size_t unread = bytes.size(), room = text.size();
    ::iconv(iconv_, &source, &unread, &target, &room);
    text.resize(text.size() - room);
    return unread == 0 ? std::optional(std::move(text)) : std::nullopt;
  }

 private:
  iconv_t iconv_;
};

std::string with_letters_moved(std::string text, char from, char to) {
  for (char& c : text) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return text;
}

}  // namespace

std::string lower_case(std::string_view text) {
  return with_letters_moved(std::string(text), 'A', 'a');
}
std::string upper_case(std::string_view text) {
  return with_letters_moved(std::string(text), 'a', 'A');
}

std::string as_utf8(std::string_view text) {
  std::string bytes(text);
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return bytes;
  thread_local const Decoder utf8("UTF-8"), windows("WINDOWS-1252");
  if (utf8(text)) return bytes;
  // These have no meaning in that code page.
  for (const char c : {'\x81', '\x8D', '\x8F', '\x90', '\x9D'}) std::ranges::replace(bytes, c, '?');
  return windows(bytes).value();
}

std::optional<std::string> from_utf16(std::string_view bytes) { return Decoder("UTF-16")(bytes); }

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
