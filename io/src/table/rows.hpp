#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/file_context.hpp"

namespace tetrefine::io::table {

using Cells = std::vector<std::string_view>;

/// As a separator, a space stands for any run of spaces and tabs.
inline constexpr char white_space = ' ';

/// Whether the cell is a number or is meant as one, like "1,5" and "2.5m" but not "P1".
[[nodiscard]] bool looks_numeric(std::string_view cell);

/// Cuts a line into trimmed, unquoted cells, up to a closing comment.
/// Returns false if a quote is left open or is followed by more text.
bool split(std::string_view line, char separator, Cells& cells);

/// Goes through the lines that are neither blank nor comments.
class Lines {
 public:
  explicit Lines(std::string_view text);

  /// Moves to the next such line. Returns false at the end.
  bool next();

  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] std::int64_t number() const { return number_; }

  struct Comment {
    std::string_view text;
    std::int64_t line;
  };
  /// The comments, without their marks, that stand just above the line.
  [[nodiscard]] const std::vector<Comment>& comments() const { return comments_; }

 private:
  std::string_view rest_;
  char line_end_;
  std::string_view line_;
  std::int64_t number_ = 0;
  std::vector<Comment> comments_;
};

/// Finds the separator from the first rows. `lines` stands on the first.
[[nodiscard]] char find_separator(Lines lines);

}  // namespace tetrefine::io::table
