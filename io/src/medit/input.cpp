#include "medit/input.hpp"

#include <algorithm>
#include <utility>

namespace tetrefine::io::medit {
namespace {

/// "nan" and "inf" are values.
bool is_keyword(std::string_view word) {
  const char first = static_cast<char>(word.front() | 0x20);
  return first >= 'a' && first <= 'z' && !parse<double>(word);
}

}  // namespace

Input::Input(const FileContext& file, std::string_view bytes) : Scanner(file, bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\1\0\0\0"sv) || bytes.starts_with("\0\0\0\1"sv)) {
    make_binary();
    if (raw<std::int32_t>() != 1) swap_bytes();
  } else if (const std::string_view title = word_outside_comments();
             lower_case(title) != "meshversionformatted") {
    fail("this is no Medit file: expected MeshVersionFormatted, found {}", excerpt(title));
  }
  version_ = small();
  // Some programs give text files the version 0.
  if (version_ < (is_binary() ? 1 : 0) || version_ > 4) {
    fail("version {} of the Medit format cannot be read, only 1 to 4", version_);
  }
  next_offset_ = offset();
}

std::string_view Input::word_outside_comments() {
  std::string_view next = word();
  for (; next.starts_with('#'); next = word()) {
    file().note_left_out("comments");
    rest_of_line();
  }
  return next;
}

Keyword Input::text_keyword() {
  const std::string_view name = word_outside_comments();
  if (name.empty()) {
    lacks_end_ = true;
    return end_keyword;
  }
  if (!is_keyword(name)) {
    fail("expected a keyword, found {}; the count of the section before may be too low",
         excerpt(name));
  }
  return keyword_named(name);
}

Keyword Input::binary_keyword() {
  if (next_offset_ == 0) return end_keyword;
  if (next_offset_ < offset()) fail("the section runs into the next, at byte {}", next_offset_);
  if (next_offset_ - offset() > bytes_left()) {
    fail("the file is cut short or damaged: the next section is at byte {}, past its end",
         next_offset_);
  }
  skip_bytes(next_offset_ - offset());
  const Keyword keyword = keyword_coded(raw<std::int32_t>());
  if (keyword == end_keyword) return keyword;
  next_offset_ = version_ >= 3 ? raw<std::uint64_t>() : raw<std::uint32_t>();
  return keyword;
}

std::optional<Keyword> Input::next_section() {
  while (true) {
    const Keyword keyword = is_binary() ? binary_keyword() : text_keyword();
    if (keyword == end_keyword) return std::nullopt;
    if (keyword != dimension_keyword && keyword != precision_keyword) return keyword;
    const std::int64_t value = small();
    if (keyword == dimension_keyword && value != 3) {
      fail("the dimension is {}, and tetrahedra need 3", value);
    }
    if (keyword == precision_keyword && is_binary() && value != (version_ == 1 ? 32 : 64)) {
      fail("a {} of {} bits cannot be read in version {}", keyword.name, value, version_);
    }
  }
}

void Input::warn_if_cut() const {
  if (lacks_end_) file().warn("the file has no End, so it may be cut short");
}

Notes Input::notes() const {
  Notes notes;
  notes.add(rest());
  return notes;
}

void Input::skip_section() {
  if (is_binary()) return;  // each title says where the next is
  Input ahead = *this;
  for (std::string_view next = ahead.word_outside_comments(); !next.empty() && !is_keyword(next);
       next = ahead.word_outside_comments()) {
    // A quoted text may hold any word.
    if (next.starts_with('"') && (next.size() == 1 || !next.ends_with('"'))) ahead.skip_past("\"");
    skip_bytes(ahead.offset() - offset());
  }
}

std::size_t Input::count(std::size_t values_each, std::string_view noun) {
  const std::size_t size = checked(integer(), values_each, noun);
  if (size > max_mesh_size) fail("a mesh can hold only {}", counted(max_mesh_size, noun));
  return size;
}

void Input::fail_absent(std::int64_t number, std::size_t count, std::string_view noun) const {
  fail("{} {} does not exist: the file has {}, counted from 1", noun, number, counted(count, noun));
}

void Input::leave_out_section(const Keyword& keyword, DistinctNames& titles) {
  titles.add(keyword.name.empty() ? fmt::format("keyword {}", keyword.code)
                                  : std::string(keyword.name));
  skip_section();
}

}  // namespace tetrefine::io::medit
