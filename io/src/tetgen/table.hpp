#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/mesh/notes.hpp"
#include "common/records/scanner.hpp"

namespace tetrefine::io::tetgen {

/// 0 if the row ends.
[[nodiscard]] std::int32_t read_marker(Scanner& row);
/// Skips what is left of the row, as TetGen does. Returns whether there was anything.
bool skip_extra_columns(Scanner& row);
/// Adds a row to each field.
void read_attributes(Scanner& row, std::vector<Field>& fields);
/// Adds the rows of a batch's fields to those of the whole table.
void append_attributes(std::vector<Field>& fields, const std::vector<Field>& more);

/// One TetGen file: a header line, then a row for each item, with comments anywhere.
class Table {
 public:
  explicit Table(FileContext file);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  [[nodiscard]] Scanner& scanner() { return scanner_; }

  /// The next whole number of the row, or the default if the row ends.
  [[nodiscard]] std::int64_t number_or(std::int64_t absent);
  void end_row();
  void note_extra_columns() { has_extra_columns_ = true; }
  /// Throws if a numbered row follows. Free text may.
  void end_rows(std::size_t count, std::string_view noun);

  [[nodiscard]] const Notes& notes() const { return notes_; }
  [[nodiscard]] std::vector<Group> group_names(int dimension) const;

  /// Empty fields for that many columns: as the notes name them, or `attribute`, `attribute_2`...
  [[nodiscard]] std::vector<Field> attribute_fields(std::size_t columns) const;
  /// The number of columns that the notes name.
  [[nodiscard]] std::size_t named_columns() const;

 private:
  void blank_comments();

  FileContext file_;
  std::string text_;
  Notes notes_;
  Scanner scanner_;
  bool has_extra_columns_ = false;
};

}  // namespace tetrefine::io::tetgen
