#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "tetrefine/output_file.hpp"

namespace tetrefine::io {

/// Gathers small pieces of output into large writes.
/// Call `flush` at the end: a destructor could not report a full disk.
class Sink {
 public:
  explicit Sink(OutputFile& file) : file_(file) {}

  /// `{}` prints a real in the fewest digits that give it back bit for bit.
  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }

  void write(std::string_view bytes) {
    buffer_.append(bytes.data(), bytes.data() + bytes.size());
    flush_if_full();
  }

  /// The value's bytes, in this machine's order.
  template <typename Value>
  void write_raw(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    write({reinterpret_cast<const char*>(&value), sizeof(Value)});
  }

  void flush() {
    file_.write({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 20;

  void flush_if_full() {
    if (buffer_.size() >= capacity) flush();
  }

  OutputFile& file_;
  fmt::memory_buffer buffer_;
};

}  // namespace tetrefine::io
