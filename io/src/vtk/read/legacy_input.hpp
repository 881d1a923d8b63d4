#pragma once

#include <string>
#include <string_view>

#include "vtk/read/values.hpp"

namespace tetrefine::io::vtk {

/// The words and arrays of a legacy file.
class LegacyInput : public Scanner {
 public:
  using Scanner::Scanner;

  bool is_binary = false;

  void expect_keyword(std::string_view expected);
  /// With its escapes, such as "%20", undone.
  std::string name();
  std::size_t size(std::string_view noun);

  /// Each reads the values that follow an array's heading. A type's name may be in any case.
  Field numbers(std::string_view type, std::size_t rows, std::size_t width);
  Field::Integers integers(std::string_view type, std::size_t count);
  /// Returns false, and stays, unless the type is one of text.
  bool skip_texts(std::string_view type, std::size_t count);

  /// Moves past the block that may follow an array. Returns whether it names the components.
  bool skip_metadata(std::size_t width);

 private:
  Numbers raw_numbers(StoredType type, std::size_t count);
  void skip_binary_string();
  void skip_information();
};

}  // namespace tetrefine::io::vtk
