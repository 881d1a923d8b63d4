#pragma once

#include "table/axis_names.hpp"

namespace tetrefine::io::table {

/// What the first rows tell about a table.
struct Layout {
  /// Stands on the first point.
  Lines first;
  char separator;
  std::size_t width;
  /// The line that sets the width: the header, or else the first point.
  std::int64_t line;
  /// Empty if there is no header.
  Cells names;
  /// Unknown if there is neither a header nor a choice.
  std::optional<Axes> axes;
};

/// Returns nothing for a table without points.
[[nodiscard]] std::optional<Layout> find_layout(const FileContext& file, std::string_view text,
                                                Choice choice);

}  // namespace tetrefine::io::table
