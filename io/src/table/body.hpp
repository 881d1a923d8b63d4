#pragma once

#include <string>
#include <vector>

#include "table/columns.hpp"
#include "table/layout.hpp"

namespace tetrefine::io::table {

struct Numbers {
  std::vector<Column> columns;
  /// The line of each row.
  std::vector<std::int64_t> lines;
  std::string_view last_row;
  /// Those above the first row too.
  std::vector<Lines::Comment> comments;
};

/// The rows of a table from its first point on. They are read in parallel, in blocks of whole
/// lines; the result and the first error are those of reading them in order.
class Body {
 public:
  Body(const FileContext& file, const Layout& layout);

  /// Throws for the first row that does not fit the layout.
  [[nodiscard]] Numbers read_numbers() const;
  /// The cells of each of these columns, given in ascending order. Call `read_numbers` first.
  [[nodiscard]] std::vector<std::vector<std::string>> read_texts(
      std::span<const std::size_t> columns) const;

 private:
  struct Block {
    std::string_view text;
    /// In the whole file.
    std::int64_t lines_above = 0;
    std::size_t max_rows = 0;
  };

  [[noreturn]] void refuse_row(const Lines& lines) const;
  /// `cells` holds the row above, and then this one.
  void read_row(const Lines& lines, Cells& cells, Numbers& numbers) const;
  [[nodiscard]] Numbers with_room_for(std::size_t rows) const;

  const FileContext& file_;
  const Layout& layout_;
  std::vector<Block> blocks_;
  std::size_t max_rows_ = 0;
};

}  // namespace tetrefine::io::table
