#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/records/sink.hpp"
#include "medit/keywords.hpp"

namespace tetrefine::io::medit {

/// A file with no sections, as `Output` writes it.
[[nodiscard]] std::string_view blank_file(bool is_binary);

/// The values of a mesh or solution file, written alike to its text and its binary form.
/// Reals have eight bytes and integers four.
class Output : public Sink {
 public:
  /// Writes the header. `body_bytes` is at least the size in binary of all the sections' rows.
  Output(OutputFile& file, bool binary, std::size_t body_bytes);

  /// `bytes` is the size in binary of what follows the count.
  void begin_section(const Keyword& keyword, std::size_t count, std::size_t bytes);
  template <typename Integer>
  void integer(Integer value) {
    add(static_cast<std::int32_t>(value));
  }
  /// Ends the file. The notes follow `End`, where other programs stop reading.
  void finish(std::string_view notes);

 private:
  void write_title(const Keyword& keyword, std::size_t bytes);
  void write_offset(std::size_t offset);

  bool has_wide_offsets_;
  std::size_t next_offset_ = 8;
};

}  // namespace tetrefine::io::medit
