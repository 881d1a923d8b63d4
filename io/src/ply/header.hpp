#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/records/scanner.hpp"
#include "tetrefine/field.hpp"

namespace tetrefine::io::ply {

struct ScalarType {
  std::string_view name;
  /// The other spelling, such as "uint8" for "uchar".
  std::string_view sized_name;
  std::size_t bytes;
  StoredType stored_as;
  /// These read a binary value. A type has one of them.
  double (*read_real)(Scanner&) = nullptr;
  std::int64_t (*read_integer)(Scanner&) = nullptr;

  [[nodiscard]] bool is_integer() const { return read_integer != nullptr; }
};

struct Property {
  std::string name;
  const ScalarType* type = nullptr;
  /// Null unless the property is a list.
  const ScalarType* length_type = nullptr;
};

struct Element {
  std::string name;
  /// As announced, and not checked yet.
  std::int64_t count = 0;
  std::vector<Property> properties;
};

struct Header {
  bool is_binary = false;
  std::vector<Element> elements;
};

/// Leaves the scanner at the first value, and in the file's byte order.
[[nodiscard]] Header read_header(Scanner& scanner);

}  // namespace tetrefine::io::ply
