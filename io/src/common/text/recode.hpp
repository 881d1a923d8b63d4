#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <iconv.h>

namespace tetrefine::io {

/// Appends as UTF-8 as much of `bytes` as is valid in the encoding, and returns how many bytes that
/// was. Returns nothing if this system does not know the encoding.
inline std::optional<std::size_t> append_as_utf8(std::string& text, std::string_view bytes,
                                                 const char* encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  // iconv does not write to its source, whatever its signature says.
  char* source = const_cast<char*>(bytes.data());
  std::size_t source_left = bytes.size();
  std::size_t target_left = 3 * bytes.size();
  text.resize(text.size() + target_left);
  char* target = text.data() + text.size() - target_left;
  ::iconv(converter, &source, &source_left, &target, &target_left);
  ::iconv_close(converter);
  text.resize(text.size() - target_left);
  return bytes.size() - source_left;
}

}  // namespace tetrefine::io
