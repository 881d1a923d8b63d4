#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "common/files/file_context.hpp"
#include "table/rows.hpp"

namespace tetrefine::io::table {

/// The positions of the x, y and z columns.
using Axes = std::array<std::size_t, 3>;

/// `PointOptions::columns`
using Choice = std::span<const std::string>;

[[nodiscard]] inline Message ask_for_columns() {
  return the_option("columns").after(
      "add a header that names the columns x, y and z, or choose them with ");
}

/// Whether the name stands for a coordinate: "X", "y (m)", "Points:2", "easting" and the like.
[[nodiscard]] bool names_an_axis(std::string_view name);

/// The chosen columns or, with no choice, those with the usual names; nothing if one is missing.
/// Throws if a name is there twice.
[[nodiscard]] std::optional<Axes> find_axes(const FileContext& file, const Cells& names,
                                            std::int64_t line, Choice choice);

/// Throws if a chosen column lies beyond the last.
void check_axes(const FileContext& file, const Axes& axes, std::size_t width);

}  // namespace tetrefine::io::table
