#include "common/records/scanner.hpp"

namespace tetrefine::io {

std::string_view Scanner::word() {
  skip_space();
  const char* start = next_;
  next_ = std::find_if(next_, end_, is_space);
  return {start, next_};
}

void Scanner::expect(std::string_view expected) {
  const char* start = next_;
  if (word() == expected) return;
  next_ = start;
  fail_expecting(expected);
}

std::string_view Scanner::rest_of_line() {
  const std::string_view line(next_, std::find(next_, end_, '\n'));
  skip_bytes(line.size() + 1);
  return trimmed(line);
}

std::string_view Scanner::quoted_line() {
  skip_space();
  const std::string_view line = rest_of_line();
  const bool is_quoted = line.size() >= 2 && line.front() == '"' && line.back() == '"';
  return is_quoted ? line.substr(1, line.size() - 2) : line;
}

bool Scanner::skip_past(std::string_view text) {
  const std::size_t at = rest().find(text);
  if (at == std::string_view::npos) return false;
  next_ += at + text.size();
  return true;
}

void Scanner::skip_lines(std::size_t count) {
  const std::string_view text = rest();
  std::size_t at = 0;
  for (; count > 0 && at < text.size(); --count) {
    while (at < text.size() && is_space(text[at])) ++at;
    at = text.find('\n', at);
  }
  skip_bytes(at);
}

std::size_t Scanner::checked_count(std::int64_t count, std::size_t least_bytes_each,
                                   std::string_view noun) const {
  if (count < 0) fail("the count of {}s is negative ({})", noun, count);
  const auto size = static_cast<std::size_t>(count);
  if (size > bytes_left() / least_bytes_each) {
    fail("the file is cut short or damaged: it announces {} but has only {} left",
         counted(size, noun), counted(bytes_left(), "byte"));
  }
  return size;
}

std::string Scanner::place() const {
  if (has_raw_values_) return fmt::format("byte {}", offset());
  // The line feed that ends the file starts no line.
  const char* last = next_ == end_ && next_ != begin_ ? next_ - 1 : next_;
  return fmt::format("line {}", 1 + std::count(begin_, last, '\n'));
}

void Scanner::fail_expecting(std::string_view expected) {
  const std::string_view found = word();
  if (!found.empty()) fail("expected {}, found {}", expected, excerpt(found));
  fail("expected {}, but the {} ends", expected, next_ == end_ ? "file" : "line");
}

}  // namespace tetrefine::io
