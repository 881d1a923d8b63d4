#pragma once

#include <string>
#include <vector>

#include "table/rows.hpp"

namespace tetrefine::io::table {

/// The first rows of a table, cut at the separator that suits them best.
struct Sample {
  struct Row {
    /// Stands on the row.
    Lines lines;
    /// Without the empty ones at the end.
    Cells cells;
    std::size_t numbers = 0;
    /// Those that only look like numbers count too.
    std::size_t numeric_cells = 0;

    /// For a message.
    [[nodiscard]] std::string quoted() const;
  };

  char separator = white_space;
  std::vector<Row> rows;
  /// The most common number of cells in the rows that hold numbers.
  std::size_t width = 0;
};

[[nodiscard]] Sample take_sample(std::string_view text);

}  // namespace tetrefine::io::table
