#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/text/numbers.hpp"
#include "table/axis_names.hpp"
#include "table/cell.hpp"

namespace tetrefine::io::table {

struct Place {
  std::string_view cell;
  std::int64_t line;
};

/// The kinds of cell in a column, or in a part of it.
struct Survey {
  /// Returns the cell's number, or NaN.
  double add(std::string_view cell, std::int64_t line);
  /// For a cell that is already parsed. The decimal mark is a point unless the cell has a comma.
  void add_number(double value, char mark, std::string_view cell, std::int64_t line) {
    has_numeric_cell = true;
    if (!is_coordinate(value) && !fault) fault = {cell, line};
    if (mark == ',') {
      if (!comma) comma = {cell, line};
      has_decimal_comma = has_decimal_comma || !may_group_thousands(cell);
    } else if (!has_decimal_point) {
      const double size = std::abs(value);
      const bool may_group = size < 1000 && size >= 1 && cell.size() > 4 && cell.end()[-4] == '.';
      if (may_group || std::ranges::find(cell, '.') != cell.end()) {
        if (!point) point = {cell, line};
        has_decimal_point = !may_group;
      } else {
        largest_whole = std::max(largest_whole, size);
      }
    }
  }
  void merge(const Survey& other);

  bool has_numeric_cell = false;
  bool has_text = false;
  /// Whether some comma, or some point, cannot be a separator of thousands.
  bool has_decimal_comma = false;
  bool has_decimal_point = false;
  /// The size of the largest number with no mark. It is kept up only until a decimal point comes.
  double largest_whole = 0;
  /// The first cell that cannot be a coordinate.
  std::optional<Place> fault;
  /// The first number with a point, and the first with a comma.
  std::optional<Place> point;
  std::optional<Place> comma;
};

struct Column {
  /// NaN for a cell that is no number.
  std::vector<double> values;
  Survey survey;
};

/// The first three numeric columns of a table with no header. Throws if that is in doubt.
[[nodiscard]] Axes find_unnamed_axes(const FileContext& file, std::span<const Column> columns,
                                     std::int64_t first_line);

/// Throws for the earliest cell of these columns that cannot be a coordinate.
void check_coordinates(const FileContext& file, std::span<const Column> columns, const Axes& axes);

/// The first number of a column whose mark may well separate thousands, as in 1.250 beside 950,
/// unless the column or the coordinates show it to be the decimal mark.
[[nodiscard]] std::optional<Place> find_doubtful_mark(const Survey& column,
                                                      std::span<const Column> columns,
                                                      const Axes& axes);

/// Throws if a point or a comma in these columns could be a separator of thousands.
void check_decimal_marks(const FileContext& file, std::span<const Column> columns, const Axes& axes,
                         char separator);

}  // namespace tetrefine::io::table
