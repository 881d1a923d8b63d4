#pragma once

#include <cstdint>
#include <string_view>

#include "common/records/records.hpp"
#include "common/records/scanner.hpp"

namespace tetrefine::io::gmsh {

/// The values of a .msh file, read alike from its text and its binary form.
class Input : public Scanner {
 public:
  using Scanner::Scanner;

  /// Reads the body of $MeshFormat, which settles how all that follows is read.
  void read_format();

  /// Version 1 has no $MeshFormat.
  void assume_version_1() { version_ = 1; }

  /// 1, 2 or 4, or 0 before `read_format`.
  [[nodiscard]] int version() const { return version_; }
  [[nodiscard]] RecordForm form() const {
    return is_binary() ? RecordForm::binary : RecordForm::rows;
  }

  /// Call where text gives way to values that may be binary.
  void begin_values() {
    if (is_binary()) rest_of_line();
  }

  double real() { return next_value<double>(); }
  Point point() { return {real(), real(), real()}; }
  std::int32_t int32() { return is_binary() ? raw<std::int32_t>() : text_int32(); }
  /// A value that is text even in a binary file.
  std::int32_t text_int32() { return in_32_bits(number<std::int64_t>(), "number"); }
  /// A count, or the number of a node or element. Its width depends on the file.
  std::int64_t size() {
    if (!is_binary()) return number<std::int64_t>();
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
  [[nodiscard]] int checked_dimension(std::int32_t dimension) const;

  struct BlockCounts {
    std::size_t blocks;
    std::size_t members;
  };
  /// Reads what starts $Nodes and $Elements in version 4.
  BlockCounts block_counts(std::size_t values_each, std::string_view noun);
  void check_total(std::size_t announced, std::size_t found, std::string_view noun) const;

 private:
  int version_ = 0;
  bool has_wide_sizes_ = true;
};

}  // namespace tetrefine::io::gmsh
