#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/file_context.hpp"
#include "table/rows.hpp"

namespace tetrefine::io::table {

/// The cells of one column, as numbers.
struct Column {
  void add(std::string_view cell, std::int64_t line);

  std::string name;
  /// NaN for a cell that is no number.
  std::vector<double> values;
  bool has_numeric_cell = false;
  bool has_text = false;

  /// The first cell that cannot be a coordinate.
  struct Fault {
    std::string_view cell;
    std::int64_t line;
  };
  std::optional<Fault> fault;
};

/// The positions of the x, y and z columns.
using Axes = std::array<std::size_t, 3>;

/// Whether the name stands for a coordinate: "X", "y (m)", "Points:2", "easting" and the like.
[[nodiscard]] bool names_an_axis(std::string_view name);

/// The axes, if the names hold all three. Throws if one is named twice.
[[nodiscard]] std::optional<Axes> find_named_axes(const FileContext& file, const Cells& names,
                                                  std::int64_t line);

/// The first three numeric columns of a table with no header. Throws if that is in doubt.
[[nodiscard]] Axes find_unnamed_axes(const FileContext& file, std::span<const Column> columns,
                                     std::int64_t first_line);

/// Throws for the earliest cell of these columns that cannot be a coordinate.
void check_coordinates(const FileContext& file, std::span<const Column> columns, const Axes& axes);

}  // namespace tetrefine::io::table
