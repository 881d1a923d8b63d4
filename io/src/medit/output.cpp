#include "medit/output.hpp"

namespace tetrefine::io::medit {

std::string_view blank_file(bool is_binary) {
  // The byte order and version; Dimension, with the next offset; End.
  static constexpr std::array<std::int32_t, 7> words{
      1, 2, dimension_keyword.code, 20, 3, end_keyword.code, 0};
  if (is_binary) return {reinterpret_cast<const char*>(words.data()), sizeof words};
  return "MeshVersionFormatted 2\n\nDimension 3\n\nEnd\n";
}

// Every program reads version 2. Only a file of about 2 GB needs the wide offsets of version 3.
Output::Output(OutputFile& file, bool binary, std::size_t body_bytes)
    : Sink(file, binary), has_wide_offsets_(body_bytes > 2'000'000'000) {
  if (!is_binary()) {
    write("MeshVersionFormatted 2\n\nDimension 3\n");
    return;
  }
  integer(1);  // shows the byte order
  integer(has_wide_offsets_ ? 3 : 2);
  write_title(dimension_keyword, 4);
  integer(3);
}

void Output::write_offset(std::size_t offset) {
  has_wide_offsets_ ? add(std::uint64_t{offset}) : integer(offset);
}

void Output::write_title(const Keyword& keyword, std::size_t bytes) {
  if (!is_binary()) return print("\n{}\n", keyword.name);
  next_offset_ += 4 + (has_wide_offsets_ ? 8 : 4) + bytes;
  integer(keyword.code);
  write_offset(keyword == end_keyword ? 0 : next_offset_);
}

void Output::begin_section(const Keyword& keyword, std::size_t count, std::size_t bytes) {
  write_title(keyword, 4 + bytes);
  integer(count);
  end_row();
}

void Output::finish(std::string_view notes) {
  write_title(end_keyword, 0);
  if (!notes.empty()) print("\n{}", notes);
  flush();
}

}  // namespace tetrefine::io::medit
