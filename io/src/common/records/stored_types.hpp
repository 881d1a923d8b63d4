#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tetrefine/field.hpp"

namespace tetrefine::io {

/// A word for each `StoredType`, in its order.
using TypeNames = std::array<std::string_view, 10>;
inline constexpr TypeNames stored_type_names{"int8",   "uint8", "int16",  "uint16",  "int32",
                                             "uint32", "int64", "uint64", "float32", "float64"};

inline std::optional<StoredType> stored_type_named(std::string_view name,
                                                   const TypeNames& names = stored_type_names) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<StoredType>(found - names.begin());
}

/// Calls `visit` with a zero of the type.
template <typename Visit>
auto visit_type(StoredType type, const Visit& visit) {
  if (type == StoredType::float64) return visit(double{});
  if (type == StoredType::float32) return visit(float{});
  if (type == StoredType::int8) return visit(std::int8_t{});
  if (type == StoredType::uint8) return visit(std::uint8_t{});
  if (type == StoredType::int16) return visit(std::int16_t{});
  if (type == StoredType::uint16) return visit(std::uint16_t{});
  if (type == StoredType::int32) return visit(std::int32_t{});
  if (type == StoredType::uint32) return visit(std::uint32_t{});
  return type == StoredType::int64 ? visit(std::int64_t{}) : visit(std::uint64_t{});
}

}  // namespace tetrefine::io
