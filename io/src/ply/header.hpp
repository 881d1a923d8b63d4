#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/records/scanner.hpp"
#include "common/records/stored_types.hpp"
#include "tetrefine/field.hpp"

namespace tetrefine::io::ply {

struct Property {
  std::string name;
  StoredType type;
  /// Only a list has one.
  std::optional<StoredType> length_type;
};

struct Element {
  std::string name;
  /// As announced, and not checked yet.
  std::int64_t count = 0;
  std::vector<Property> properties;
};

using Header = std::vector<Element>;

/// Leaves the scanner at the first value, and in the file's form and byte order.
[[nodiscard]] Header read_header(Scanner& scanner);

}  // namespace tetrefine::io::ply
