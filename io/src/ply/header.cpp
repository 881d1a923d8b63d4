#include "ply/header.hpp"

#include <bit>

namespace tetrefine::io::ply {
namespace {

StoredType find_type(const Scanner& scanner, std::string_view name) {
  // The format has no integers of 64 bits, but meshio writes them.
  constexpr TypeNames c_names{"char", "uchar", "short",  "ushort", "int",
                              "uint", "int64", "uint64", "float",  "double"};
  if (const auto type = stored_type_named(name, c_names)) return *type;
  if (const auto type = stored_type_named(name)) return *type;
  scanner.fail("{} is not a PLY type", excerpt(name));
}

std::string read_name(Scanner& scanner) {
  const std::string_view name = scanner.word();
  if (name.empty()) scanner.fail("expected a name, but the line ends");
  return as_utf8(name);
}

void read_format(Scanner& scanner) {
  const std::string_view format = scanner.word();
  const bool is_big_endian = format == "binary_big_endian";
  const bool is_binary = is_big_endian || format == "binary_little_endian";
  if (!is_binary && format != "ascii") scanner.fail("{} is not a PLY format", excerpt(format));
  if (scanner.number<double>() != 1) scanner.fail("only version 1.0 of PLY can be read");
  if (is_big_endian != (std::endian::native == std::endian::big)) scanner.swap_bytes();
  if (is_binary) scanner.make_binary();
}

Property read_property(Scanner& scanner) {
  const std::string_view kind = scanner.word();
  if (kind != "list") {
    const StoredType type = find_type(scanner, kind);
    return {read_name(scanner), type};
  }
  const std::string_view length = scanner.word();
  const StoredType length_type = find_type(scanner, length);
  if (length_type >= StoredType::float32) scanner.fail("a list's length cannot be a {}", length);
  const StoredType type = find_type(scanner, scanner.word());
  return {read_name(scanner), type, length_type};
}

/// Returns false at the header's last line.
bool read_declaration(Scanner& scanner, Header& header, bool& has_format) {
  const std::string_view keyword = scanner.word();
  if (keyword == "comment" || keyword == "obj_info") {
    while (!scanner.word().empty()) continue;
  } else if (keyword == "format") {
    read_format(scanner);
    has_format = true;
  } else if (keyword == "element") {
    header.push_back({read_name(scanner), scanner.number<std::int64_t>()});
  } else if (keyword == "property") {
    if (header.empty()) scanner.fail("a property comes before any element");
    header.back().properties.push_back(read_property(scanner));
  } else if (keyword.empty()) {
    scanner.fail("the file ends before end_header");
  } else if (keyword != "end_header") {
    scanner.fail("{} does not belong in a PLY header", excerpt(keyword));
  }
  return keyword != "end_header";
}

}  // namespace

Header read_header(Scanner& scanner) {
  if (scanner.word() != "ply") scanner.fail("a PLY file starts with \"ply\", and this does not");
  Header header;
  bool has_format = false;
  for (bool goes_on = true; goes_on;) {
    scanner.begin_row();
    goes_on = read_declaration(scanner, header, has_format);
    scanner.end_row();
  }
  if (!has_format) scanner.fail("the header names no format");
  // Only the line feed: a binary value may look like white space.
  scanner.skip_bytes(1);
  return header;
}

}  // namespace tetrefine::io::ply
