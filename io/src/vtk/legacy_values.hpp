#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/records/scanner.hpp"

namespace tetrefine::io::vtk {

struct LegacyType {
  enum class Kind { integer, real, bit, string, variant };

  std::string_view name;
  Kind kind;
  /// In a binary file.
  std::size_t bytes = 0;
};

/// A piece of the file that VTK understands only in another spelling.
struct Respelling {
  std::string_view found;
  std::string wanted;
};

/// The words and arrays of a legacy file, cut up as VTK does it.
class LegacyValues : public Scanner {
 public:
  using Scanner::Scanner;

  bool is_binary = false;
  /// In the order of the file.
  std::vector<Respelling> respellings;

  /// In lower case; empty at the end of the file.
  std::string keyword();
  void expect_keyword(std::string_view expected);
  void skip_name();
  void skip_field_name();
  const LegacyType& type();
  const LegacyType& number_type();
  [[nodiscard]] const LegacyType& type_named(std::string_view name) const;
  /// A number from 0 that fits VTK's `int`.
  std::size_t size(std::string_view noun);

  /// Call after an array's heading. Throws unless the file can hold that many values.
  void begin_array(const LegacyType& type, std::size_t count);
  std::int64_t integer(const LegacyType& type);
  void skip_array(const LegacyType& type, std::size_t rows, std::size_t width);
  void skip_metadata(std::size_t width);

 private:
  void skip_value(const LegacyType& type);
  void skip_text_integer(const LegacyType& type);
  void skip_text_real(const LegacyType& type);
  void skip_variant();
  void skip_binary_string();
  void skip_information();
};

}  // namespace tetrefine::io::vtk
