#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include <fmt/compile.h>

#include "common/files/pipeline.hpp"
#include "tetrefine/output_file.hpp"

namespace tetrefine::io {

/// Rows of numbers: lines with a space between them, or else their bytes in this machine's order.
class Rows {
 public:
  [[nodiscard]] bool is_binary() const { return is_binary_; }
  [[nodiscard]] std::string_view bytes() const { return {buffer_.data(), buffer_.size()}; }

  /// In text, a real gets the fewest digits that give it back bit for bit.
  template <typename Number>
  void add(Number value) {
    if (is_binary_) return put({reinterpret_cast<const char*>(&value), sizeof value});
    constexpr std::size_t most_digits = 32;
    const std::size_t start = buffer_.size();
    buffer_.resize(start + most_digits);
    char* end = fmt::format_to(buffer_.data() + start, FMT_COMPILE("{}"), value);
    *end++ = ' ';
    buffer_.resize(static_cast<std::size_t>(end - buffer_.data()));
  }
  /// The row must have a number.
  void end_row() {
    if (!is_binary_) buffer_[buffer_.size() - 1] = '\n';
  }

 protected:
  void put(std::string_view more) { buffer_.append(more.data(), more.data() + more.size()); }

  fmt::memory_buffer buffer_;
  bool is_binary_ = false;
};

/// Gathers rows and text into large writes.
/// Call `flush` at the end: a destructor could not report a full disk.
class Sink : private Rows {
 public:
  explicit Sink(OutputFile& file, bool binary = false) : file_(file) { is_binary_ = binary; }

  using Rows::add;
  using Rows::is_binary;
  void end_row() {
    Rows::end_row();
    flush_if_full();
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
    flush_if_full();
  }
  void write(std::string_view text) {
    put(text);
    flush_if_full();
  }

  /// For long tables of text, which take far longer to print than to write.
  /// `fill(rows, i)` adds the numbers of one row, on any thread.
  template <typename Fill>
  void write_rows(std::size_t count, const Fill& fill) {
    constexpr std::size_t size = 4096;
    const auto print_batch = [&](std::size_t batch) {
      Rows rows;
      for (std::size_t i = batch * size; i < std::min(count, (batch + 1) * size); ++i) {
        fill(rows, i);
        rows.end_row();
      }
      return rows;
    };
    convert_each((count + size - 1) / size, print_batch,
                 [&](const Rows& rows) { write(rows.bytes()); });
  }

  void flush() {
    file_.write(bytes());
    buffer_.clear();
  }

 private:
  void flush_if_full() {
    if (buffer_.size() >= std::size_t{1} << 20) flush();
  }

  OutputFile& file_;
};

}  // namespace tetrefine::io
