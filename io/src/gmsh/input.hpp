#pragma once

#include <cstdint>
#include <string_view>

#include "common/records/records.hpp"
#include "common/records/scanner.hpp"

namespace tetrefine::io::gmsh {

/// The values of a .msh file, read alike from its text and its binary form.
class Input : public Scanner {
 public:
  Input(const FileContext& file, std::string_view bytes) : Scanner(file, bytes), bytes_(bytes) {}

  /// Reads the body of $MeshFormat, which settles how all that follows is read.
  void read_format();

  /// Version 1 has no $MeshFormat.
  void assume_version_1() { version_ = 1; }

  /// 1, 2 or 4, or 0 before `read_format`.
  [[nodiscard]] int version() const { return version_; }
  [[nodiscard]] bool is_binary() const { return is_binary_; }
  [[nodiscard]] RecordForm form() const {
    return is_binary_ ? RecordForm::binary : RecordForm::rows;
  }

  [[nodiscard]] std::string_view rest() const {
    return bytes_.substr(bytes_.size() - bytes_left());
  }

  /// Call where text gives way to values that may be binary.
  void begin_values() {
    if (is_binary_) rest_of_line();
  }
  void begin_record() {
    if (!is_binary_) begin_row();
  }
  void end_record() {
    if (!is_binary_) end_row();
  }

  double real() { return is_binary_ ? raw<double>() : number<double>(); }
  Point point() { return {real(), real(), real()}; }
  std::int32_t int32() { return is_binary_ ? raw<std::int32_t>() : text_int32(); }
  /// A value that is text even in a binary file.
  std::int32_t text_int32();
  /// A count, or the number of a node or element. Its width depends on the file.
  std::int64_t size() {
    if (!is_binary_) return text_integer();
    if (version_ == 2) return raw<std::int32_t>();
    return has_wide_sizes_ ? raw<std::int64_t>() : std::int64_t{raw<std::uint32_t>()};
  }
  /// A physical group. If it is negative, its elements are turned over.
  std::int32_t group();

  /// A count of things that each take at least so many values, checked against the file's size.
  std::size_t count(std::size_t values_each, std::string_view noun) {
    return checked(size(), values_each, noun);
  }
  std::size_t text_count(std::size_t values_each, std::string_view noun) {
    return checked(number<std::int64_t>(), values_each, noun);
  }
  [[nodiscard]] std::size_t checked(std::int64_t count, std::size_t values_each,
                                    std::string_view noun) const {
    // A value takes two bytes at the least: a digit and a space.
    return checked_count(count, 2 * values_each, noun);
  }
  [[nodiscard]] int checked_dimension(std::int32_t dimension) const;

  struct BlockCounts {
    std::size_t blocks;
    std::size_t members;
  };
  /// Reads what starts $Nodes and $Elements in version 4.
  BlockCounts block_counts(std::size_t values_each, std::string_view noun);
  void check_total(std::size_t announced, std::size_t found, std::string_view noun) const;

 private:
  void read_byte_order();

  /// Most of a file is short unsigned numbers after one space. These skip the general parser.
  std::int64_t text_integer() {
    constexpr std::ptrdiff_t max_digits = 16;
    if (bytes_left() < max_digits + 2) return number<std::int64_t>();
    const char* const start = bytes_.data() + (bytes_.size() - bytes_left());
    const char* const first = start + (*start == ' ');
    const char* next = first;
    std::int64_t value = 0;
    for (; is_digit(*next) && next - first < max_digits; ++next) value = 10 * value + (*next - '0');
    if (next == first || !is_space(*next)) return number<std::int64_t>();
    skip_bytes(static_cast<std::size_t>(next - start));
    return value;
  }

  std::string_view bytes_;
  int version_ = 0;
  bool is_binary_ = false;
  bool has_wide_sizes_ = true;
};

}  // namespace tetrefine::io::gmsh
