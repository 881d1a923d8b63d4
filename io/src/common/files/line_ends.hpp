#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "common/files/file_context.hpp"

/// The readers look for line feeds, but some programs end a line with a carriage return alone.
namespace tetrefine::io {

/// Judged by the first line.
[[nodiscard]] inline bool ends_lines_with_returns(std::string_view bytes) {
  const std::size_t end = bytes.find_first_of("\r\n");
  const std::size_t next = bytes.find_first_not_of('\r', end);
  return end != bytes.npos && (next == bytes.npos || bytes[next] != '\n');
}

inline void turn_returns_into_feeds(std::span<char> text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && (i + 1 == text.size() || text[i + 1] != '\n')) text[i] = '\n';
  }
}

/// Returns whether it had to. Binary files are left alone: their counts hold zero bytes.
inline bool mend_line_ends(std::string& bytes) {
  if (!ends_lines_with_returns(bytes) || bytes.find('\0') != bytes.npos) return false;
  turn_returns_into_feeds(bytes);
  return true;
}

[[nodiscard]] inline std::string read_with_line_feeds(const FileContext& file) {
  std::string bytes = file.read_all();
  mend_line_ends(bytes);
  return bytes;
}

}  // namespace tetrefine::io
