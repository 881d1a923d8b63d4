#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

#include "common/files/file_context.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io {

/// The value whose bytes start there, in this machine's order or in the other.
template <typename Value>
Value load(const char* first, bool swaps_bytes) {
  std::array<char, sizeof(Value)> bytes;
  std::memcpy(bytes.data(), first, sizeof(Value));
  const auto stored = std::bit_cast<Value>(bytes);
  if (!swaps_bytes) return stored;
  std::ranges::reverse(bytes);
  return std::bit_cast<Value>(bytes);
}

/// What a mesh holds a stored value as.
template <typename Stored>
using Wide = std::conditional_t<std::is_integral_v<Stored>, std::int64_t, double>;

/// Reads the words, numbers and raw values of a file in memory, and never passes its end.
/// Lines are counted only when a message needs one.
class Scanner {
 public:
  Scanner(const FileContext& file, std::string_view bytes)
      : file_(file), begin_(bytes.data()), end_(begin_ + bytes.size()), next_(begin_) {}

  [[nodiscard]] const FileContext& file() const { return file_; }
  [[nodiscard]] std::size_t bytes_left() const { return static_cast<std::size_t>(end_ - next_); }
  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(next_ - begin_); }
  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }

  /// The next run of characters other than white space; empty at the end of the file or row.
  std::string_view word();
  void expect(std::string_view expected);
  /// The rest of the line, trimmed. Moves to the start of the next.
  std::string_view rest_of_line();
  /// Moves to the next line that holds anything, and returns it without its enclosing quotes.
  std::string_view quoted_line();
  /// Moves past the next place where the text stands. Returns false if there is none.
  bool skip_past(std::string_view text);
  void skip_bytes(std::size_t count) { next_ += std::min(count, bytes_left()); }
  /// Moves past so many lines that are not blank.
  void skip_lines(std::size_t count);

  /// Reads a `double` or an `std::int64_t` from text.
  template <typename Number>
  Number number() {
    skip_space();
    Number value{};
    const char* end = parse_prefix(next_, end_, value);
    if (end == nullptr || (end != end_ && !is_space(*end))) {
      fail_expecting(std::is_integral_v<Number> ? "a whole number" : "a number");
    }
    next_ = end;
    return value;
  }

  /// Between these calls, values must stand on one line and fill it. A missing value is then
  /// reported where it is missing, and is not taken from the next line.
  void begin_row() {
    skip_space();
    in_row_ = true;
  }
  [[nodiscard]] bool at_row_end() {
    skip_space();
    return next_ == end_ || *next_ == '\n';
  }
  void end_row() {
    if (!at_row_end()) fail_expecting("the end of the line");
    in_row_ = false;
  }

  template <typename Value>
  Value raw() {
    if (bytes_left() < sizeof(Value)) fail("the file ends too early");
    has_raw_values_ = true;
    return load<Value>(std::exchange(next_, next_ + sizeof(Value)), swaps_bytes_);
  }
  /// From now on, raw values have the byte order that is not this machine's.
  void swap_bytes() { swaps_bytes_ = true; }

  /// A raw value after `make_binary`, and otherwise a number in text.
  template <typename Stored>
  Wide<Stored> next_value() {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number, not a character.
    return is_binary_ ? static_cast<Wide<Stored>>(raw<Stored>()) : number<Wide<Stored>>();
  }
  void make_binary() { is_binary_ = true; }
  [[nodiscard]] bool is_binary() const { return is_binary_; }

  /// Returns a count read from the file, provided that the rest of the file can hold as many.
  [[nodiscard]] std::size_t checked_count(std::int64_t count, std::size_t least_bytes_each,
                                          std::string_view noun) const;
  /// The same for things of so many values, each of which takes a digit and a space at the least.
  [[nodiscard]] std::size_t checked(std::int64_t count, std::size_t values_each,
                                    std::string_view noun) const {
    return checked_count(count, 2 * values_each, noun);
  }
  [[nodiscard]] std::int32_t in_32_bits(std::int64_t whole, std::string_view noun) const {
    if (!std::in_range<std::int32_t>(whole)) fail("the {} {} does not fit in 32 bits", noun, whole);
    return static_cast<std::int32_t>(whole);
  }

  /// Throws, naming the current line, or the byte in a binary file.
  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    file_.fail_at(place(), compose(cause, std::forward<Args>(args)...));
  }

 private:
  void skip_space() {
    const char* at = next_;
    while (at != end_ && *at <= ' ' && (is_blank(*at) || (*at == '\n' && !in_row_))) ++at;
    next_ = at;
  }
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail_expecting(std::string_view expected);

  const FileContext& file_;
  const char* begin_;
  const char* end_;
  const char* next_;
  bool in_row_ = false;
  bool is_binary_ = false;
  bool swaps_bytes_ = false;
  bool has_raw_values_ = false;
};

}  // namespace tetrefine::io
