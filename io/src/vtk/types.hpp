#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "tetrefine/field.hpp"

/// The types of an array's values. Each list is in the order of `StoredType`.
namespace tetrefine::io::vtk {

template <typename... Value>
struct AnyOf {
  using Span = std::variant<std::span<const Value>...>;
  static constexpr std::array empty_spans{Span(std::span<const Value>())...};
};
using AnyNumber = AnyOf<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                        std::uint32_t, std::int64_t, std::uint64_t, float, double>;

using Values = AnyNumber::Span;

template <typename Value>
inline constexpr Values type_of = std::span<const Value>();

/// Calls `visit` with an empty span of that type.
template <typename Visit>
auto visit_type(StoredType type, const Visit& visit) {
  return std::visit(visit, AnyNumber::empty_spans.at(static_cast<std::size_t>(type)));
}

inline constexpr auto xml_type_names =
    std::to_array<std::string_view>({"Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64",
                                     "UInt64", "Float32", "Float64"});

inline constexpr auto legacy_type_names =
    std::to_array<std::string_view>({"char", "unsigned_char", "short", "unsigned_short", "int",
                                     "unsigned_int", "long", "unsigned_long", "float", "double"});

}  // namespace tetrefine::io::vtk
