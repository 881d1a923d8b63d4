#include "table/encoding.hpp"

#include <algorithm>
#include <cstring>

#include "common/text/recode.hpp"
#include "common/text/text.hpp"
#include "table/quoted_lines.hpp"

namespace tetrefine::io::table {
namespace {

std::string from_utf16(const FileContext& file, std::string_view bytes) {
  std::string text;
  const std::optional<std::size_t> taken = append_as_utf8(text, bytes, "UTF-16");
  if (!taken) file.fail("this system cannot convert UTF-16; save the file as UTF-8");
  if (*taken < bytes.size())
    file.fail_at(fmt::format("byte {}", *taken), "the UTF-16 text is damaged");
  return text;
}

}  // namespace

std::string read_text(const FileContext& file) {
  std::string text = file.read_all();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(file, text);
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
