#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include <fast_float/fast_float.h>

#include "common/text/text.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

/// `from_chars` does not take the plus sign that some programs write.
inline const char* skip_plus(const char* first, const char* last) {
  return last - first > 1 && first[0] == '+' && first[1] != '-' ? first + 1 : first;
}

/// Each parses the number that starts at `first`, and returns its end, or null if there is none.
inline const char* parse_prefix(const char* first, const char* last, double& value) {
  const auto [end, error] = fast_float::from_chars(skip_plus(first, last), last, value);
  // Out of range, the value is still the nearest: zero or infinity.
  return error == std::errc::invalid_argument ? nullptr : end;
}

[[gnu::noinline]] inline const char* parse_any_integer(const char* first, const char* last,
                                                       std::int64_t& value) {
  const auto [end, error] = std::from_chars(skip_plus(first, last), last, value);
  return error == std::errc{} ? end : nullptr;
}

inline const char* parse_prefix(const char* first, const char* last, std::int64_t& value) {
  // Most of a mesh file is short unsigned numbers, which need no check for overflow.
  constexpr std::ptrdiff_t safe_digits = 18;
  const char* next = first;
  std::uint64_t digits = 0;
  for (; next != last && is_digit(*next); ++next)
    digits = 10 * digits + static_cast<unsigned>(*next - '0');
  if (next != first && next - first <= safe_digits) {
    value = static_cast<std::int64_t>(digits);
    return next;
  }
  return parse_any_integer(first, last, value);
}

/// The number that the whole text spells.
template <typename Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const char* last = text.data() + text.size();
  if (text.empty() || parse_prefix(text.data(), last, value) != last) return std::nullopt;
  return value;
}

/// Whether several integers round to this one.
inline bool may_be_rounded(double integer) { return std::abs(integer) >= 0x1p53; }

/// False for NaN too.
inline bool is_coordinate(double value) { return std::abs(value) <= max_coordinate; }

}  // namespace tetrefine::io
