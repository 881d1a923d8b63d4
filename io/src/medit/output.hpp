#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <fmt/compile.h>

#include "common/records/sink.hpp"
#include "medit/keywords.hpp"

namespace tetrefine::io::medit {

/// A file with no sections, as `Output` writes it.
[[nodiscard]] std::string_view blank_file(bool is_binary);

/// The values of a mesh or solution file, written alike to its text and its binary form.
/// Reals have eight bytes and integers four.
class Output {
 public:
  /// Writes the header. `body_bytes` is at least the size in binary of all the sections' rows.
  Output(OutputFile& file, bool is_binary, std::size_t body_bytes);

  /// `bytes` is the size in binary of what follows the count.
  void begin_section(const Keyword& keyword, std::size_t count, std::size_t bytes);
  void real(double value) { put(value); }
  template <typename Integer>
  void integer(Integer value) {
    put(static_cast<std::int32_t>(value));
  }
  void end_row() {
    if (!is_binary_) sink_.write("\n");
    starts_line_ = true;
  }
  /// Ends the file. The notes follow `End`, where other programs stop reading.
  void finish(std::string_view notes);

 private:
  void write_title(const Keyword& keyword, std::size_t bytes);
  void write_offset(std::size_t offset);

  template <typename Value>
  void put(Value value) {
    if (is_binary_) return sink_.write_raw(value);
    char text[32] = " ";
    const char* end = fmt::format_to(text + 1, FMT_COMPILE("{}"), value);
    sink_.write({starts_line_ ? text + 1 : text, end});
    starts_line_ = false;
  }

  Sink sink_;
  bool is_binary_;
  bool has_wide_offsets_;
  bool starts_line_ = true;
  std::size_t next_offset_ = 8;
};

}  // namespace tetrefine::io::medit
