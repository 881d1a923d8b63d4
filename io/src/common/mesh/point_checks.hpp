#pragma once

#include <algorithm>
#include <span>

#include "common/files/file_context.hpp"
#include "common/text/numbers.hpp"

namespace tetrefine::io {

/// Throws for the first point with a coordinate that is not finite or is too large. Without
/// `numbers`, the message gives its position.
inline void check_points(const FileContext& file, std::span<const Point> points,
                         std::string_view noun = "point",
                         std::span<const std::int64_t> numbers = {}) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, y, z] = points[i];
    if (is_coordinate(x) && is_coordinate(y) && is_coordinate(z)) continue;
    file.fail("{} {} is at ({}, {}, {}); coordinates must be finite and at most {} in size", noun,
              numbers.empty() ? static_cast<std::int64_t>(i) : numbers[i], x, y, z, max_coordinate);
  }
}

/// A field holds signed integers.
inline void warn_if_wrapped(const FileContext& file, const Field& field) {
  if (field.stored_as != StoredType::uint64) return;
  const auto is_wrapped = [](std::int64_t value) { return value < 0; };
  if (std::ranges::none_of(std::get<Field::Integers>(field.values), is_wrapped)) return;
  file.warn("in {}, values from 2^63 on become negative", excerpt(field.name));
}

}  // namespace tetrefine::io
