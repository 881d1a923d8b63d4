#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "table/cursor.hpp"

namespace tetrefine::io::table {

/// The length of the mark, such as #, with which a comment would start the trimmed line, or 0.
[[nodiscard]] std::size_t comment_mark(std::string_view line);

/// Goes through the lines that are neither blank nor comments.
class Lines {
 public:
  /// Tells whether a line is a row although it starts with a comment mark.
  using RowTest = std::function<bool(std::string_view)>;

  explicit Lines(std::string_view text, RowTest is_row = {})
      : rest_(text), is_row_(std::move(is_row)) {}

  /// The same for a part of the text, which follows that many lines.
  [[nodiscard]] Lines within(std::string_view part, std::int64_t lines_above) const {
    Lines lines(part, is_row_);
    lines.number_ = lines_above;
    return lines;
  }

  /// Moves to the next such line. Returns false at the end.
  bool next();

  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] std::int64_t number() const { return number_; }
  /// The text from the start of the line to the end of the file.
  [[nodiscard]] std::string_view onward() const {
    return {line_.data(), rest_.data() + rest_.size()};
  }

  struct Comment {
    std::string_view text;
    std::int64_t line;
  };
  /// The comments, without their marks, that stand just above the line.
  [[nodiscard]] const std::vector<Comment>& comments() const { return comments_; }

 private:
  std::string_view rest_;
  RowTest is_row_;
  std::string_view line_;
  std::int64_t number_ = 0;
  std::vector<Comment> comments_;
};

}  // namespace tetrefine::io::table
