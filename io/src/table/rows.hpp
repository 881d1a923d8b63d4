#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tetrefine::io::table {

using Cells = std::vector<std::string_view>;

/// As a separator, a space stands for any run of spaces and tabs.
inline constexpr char white_space = ' ';

/// Cuts a line into trimmed, unquoted cells, up to a closing comment.
/// Returns false if a quote is left open or is followed by more text.
bool split(std::string_view line, char separator, Cells& cells);

/// Goes through the lines that are neither blank nor comments.
class Lines {
 public:
  explicit Lines(std::string_view text);
  /// For a part of a text, which follows that many lines.
  Lines(std::string_view part, char line_end, std::int64_t lines_above)
      : rest_(part), line_end_(line_end), number_(lines_above) {}

  /// Moves to the next such line. Returns false at the end.
  bool next();

  [[nodiscard]] std::string_view text() const { return line_; }
  [[nodiscard]] std::int64_t number() const { return number_; }
  [[nodiscard]] char line_end() const { return line_end_; }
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
  char line_end_;
  std::string_view line_;
  std::int64_t number_ = 0;
  std::vector<Comment> comments_;
};

}  // namespace tetrefine::io::table
