#include "table/text.hpp"

#include <algorithm>
#include <cstring>

#include "common/text/text.hpp"
#include "table/sample.hpp"

namespace tetrefine::io::table {
namespace {

/// Removes the text up to the end of the next line with an odd number of quotes, and returns that
/// line. It is empty if there is none.
std::string_view take_odd_line(std::string_view& rest) {
  for (std::size_t quote = 0; (quote = rest.find('"')) != rest.npos;) {
    const std::size_t end = std::min(rest.find('\n', quote), rest.size());
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end);
    if (std::ranges::count(line.substr(quote), '"') % 2 != 0) {
      return line.substr(line.rfind('\n', quote) + 1);
    }
  }
  return {};
}

/// A quote that is a cell by itself in a full row says "as above". Two would hide a row.
bool has_ditto_mark(std::string_view line, char separator) {
  const std::string row = separator + std::string(trimmed(line)) + separator;
  return std::ranges::count(line, separator) >= 3 &&
         row.find(std::string{separator, '"', separator}) != row.npos;
}

void append_as_one_line(std::string& text, std::string_view row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (!row.substr(i).starts_with("\r\n")) text += row[i] == '\n' ? '\r' : row[i];
  }
  text.append(static_cast<std::size_t>(std::ranges::count(row, '\n')), '\n');
}

/// Puts each row on one line, so that a table can be cut into blocks at any line end. A line break
/// within a quoted cell becomes a carriage return, and a blank line after the row keeps the count.
void join_quoted_lines(std::string& text) {
  std::string_view rest = without_byte_order_mark(text);
  const char separator = take_sample(rest).separator;
  std::string joined;
  const char* copied = text.data();
  Cells cells;
  std::string_view opening;
  for (std::string_view line; !(line = take_odd_line(rest)).empty();) {
    const std::string_view row(opening.empty() ? line.begin() : opening.begin(), line.end());
    if (opening.empty() || !split(row, separator, cells) ||
        (has_ditto_mark(opening, separator) && has_ditto_mark(line, separator))) {
      const bool opens = comment_mark(trimmed(line)) == 0 && !split(line, separator, cells);
      opening = opens ? line : std::string_view();
      continue;
    }
    append_as_one_line(joined.append(copied, row.data()), row);
    copied = row.data() + row.size();
    opening = {};
  }
  if (!joined.empty()) text.replace(0, static_cast<std::size_t>(copied - text.data()), joined);
}

}  // namespace

std::string read_text(const FileContext& file) {
  std::string text = file.read_all();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    std::optional<std::string> decoded = from_utf16(text);
    if (!decoded) file.fail("the UTF-16 text is damaged");
    text = std::move(*decoded);
  }
  // This stops at a null too, so a table without quotes is searched only once.
  const auto first_quote = static_cast<std::size_t>(::strchrnul(text.data(), '"') - text.data());
  if (text.find('\0', first_quote) != std::string::npos) {
    file.fail("the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text");
  }
  // Spreadsheets on the Macintosh can end lines with a carriage return alone.
  if (trimmed(text).find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  if (first_quote < text.size()) join_quoted_lines(text);
  return text;
}

}  // namespace tetrefine::io::table
