#include "table/encoding.hpp"

#include <iconv.h>

namespace tetrefine::io::table {
namespace {

std::string from_utf16(const FileContext& file, std::string& bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* source = bytes.data();
  char* target = text.data();
  std::size_t source_left = bytes.size();
  std::size_t target_left = text.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    file.fail("this system cannot convert UTF-16; save the file as UTF-8");
  }
  ::iconv(converter, &source, &source_left, &target, &target_left);
  ::iconv_close(converter);
  if (source_left > 0) {
    file.fail_at(fmt::format("byte {}", source - bytes.data()), "the UTF-16 text is damaged");
  }
  text.resize(text.size() - target_left);
  return text;
}

}  // namespace

std::string read_text(const FileContext& file) {
  std::string text = file.read_all();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(file, text);
  if (text.find('\0') != std::string::npos) {
    file.fail("the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text");
  }
  return text;
}

}  // namespace tetrefine::io::table
