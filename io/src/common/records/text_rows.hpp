#pragma once

// Long tables of numbers, which take far longer to print than to write.

#include <algorithm>
#include <optional>
#include <string>

#include <fmt/compile.h>

#include "common/files/pipeline.hpp"
#include "common/records/sink.hpp"

namespace tetrefine::io {

/// Lines of numbers with a space between them.
class TextRows {
 public:
  /// A real gets the fewest digits that give it back bit for bit.
  template <typename Number>
  void add(Number value) {
    char digits[32];
    char* end = fmt::format_to(digits, FMT_COMPILE("{}"), value);
    *end++ = ' ';
    text_.append(digits, static_cast<std::size_t>(end - digits));
  }

  /// The row must have a number.
  void end_row() { text_.back() = '\n'; }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// Writes `count` rows in order. `fill(rows, i)` adds the numbers of one, on any thread.
template <typename Fill>
void write_text_rows(Sink& sink, std::size_t count, const Fill& fill) {
  constexpr std::size_t batch = 4096;
  std::size_t next = 0;
  const auto cut = [&] {
    return next < count ? std::optional(std::exchange(next, next + batch)) : std::nullopt;
  };
  const auto print = [&](std::size_t first) {
    TextRows rows;
    for (std::size_t i = first; i < std::min(count, first + batch); ++i) {
      fill(rows, i);
      rows.end_row();
    }
    return rows;
  };
  convert_in_order(cut, print, [&](const TextRows& rows) { sink.write(rows.text()); });
}

}  // namespace tetrefine::io
