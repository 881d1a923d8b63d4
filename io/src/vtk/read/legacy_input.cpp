#include "vtk/read/legacy_input.hpp"

#include <charconv>
#include <limits>
#include <map>

namespace tetrefine::io::vtk {
namespace {

/// The name is in lower case. Ids and bits are given as a binary file holds them.
std::optional<StoredType> legacy_type_named(std::string_view name) {
  static const std::map<std::string_view, std::string_view> synonyms{
      {"signed_char", "char"}, {"vtkidtype", "int"}, {"bit", "unsigned_char"}};
  if (synonyms.contains(name)) name = synonyms.at(name);
  if (name.starts_with("vtktype")) name.remove_prefix(std::string_view("vtktype").size());
  for (std::size_t type = 0; type < legacy_type_names.size(); ++type) {
    if (name == legacy_type_names[type] || name == lower_case(xml_type_names[type])) {
      return static_cast<StoredType>(type);
    }
  }
  return std::nullopt;
}

}  // namespace

void LegacyInput::expect_keyword(std::string_view expected) {
  if (const std::string_view found = word(); lower_case(found) != lower_case(expected)) {
    fail("the file is cut short or damaged: expected {}, found {}", expected, excerpt(found));
  }
}

std::string LegacyInput::name() {
  const std::string_view text = word();
  if (text.empty()) fail("expected a name, but the file ends");
  std::string name;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto code = static_cast<unsigned char>(text[i]);
    if (unsigned char escaped = 0;
        code == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, escaped, 16).ptr == &text[i + 2] + 1) {
      code = escaped;
      i += 2;
    }
    name += static_cast<char>(code);
  }
  return as_utf8(name);
}

std::size_t LegacyInput::size(std::string_view noun) {
  const auto value = number<std::int64_t>();
  if (value < 0 || value > std::numeric_limits<int>::max()) {
    fail("the count of {}s is out of range ({})", noun, value);
  }
  return static_cast<std::size_t>(value);
}

Field LegacyInput::numbers(std::string_view type, std::size_t rows, std::size_t width) {
  const std::string type_name = lower_case(type);
  const std::optional<StoredType> in_binary = legacy_type_named(type_name);
  if (!in_binary) {
    fail("the file is cut short or damaged: expected a type such as double, found {}",
         excerpt(type));
  }
  if (width < 1 || width > max_field_width) {
    fail("an array has {} components, not 1 to {}", width, max_field_width);
  }
  const StoredType stored = type_name == "vtkidtype" ? StoredType::int64 : *in_binary;
  Field field{.width = static_cast<int>(width), .stored_as = stored};
  const std::size_t count = rows * width;
  if (!is_binary) {
    const std::size_t checked = checked_count(static_cast<std::int64_t>(count), 1, "value");
    field.values = parse_numbers(*this, stored, checked, [&](std::string_view found) {
      fail("the file is cut short or damaged: expected a value of the type {}, found {}", type,
           excerpt(found));
    });
  } else if (type_name == "bit") {
    field.values = unpack_bits(raw_numbers(*in_binary, (count + 7) / 8), count);
  } else {
    field.values = raw_numbers(*in_binary, count);
  }
  return field;
}

Field::Integers LegacyInput::integers(std::string_view type, std::size_t count) {
  Numbers values = numbers(type, count, 1).values;
  if (!std::holds_alternative<Field::Integers>(values)) {
    fail("cells cannot be made of the type {}", type);
  }
  return std::get<Field::Integers>(std::move(values));
}

Numbers LegacyInput::raw_numbers(StoredType type, std::size_t count) {
  rest_of_line();
  return visit_type(type, [&]<typename Value>(std::span<const Value>) {
    return collect(checked_count(static_cast<std::int64_t>(count), sizeof(Value), "value"),
                   [this] { return raw<Value>(); });
  });
}

bool LegacyInput::skip_texts(std::string_view type, std::size_t count) {
  const std::string type_name = lower_case(type);
  if (type_name != "string" && type_name != "utf8_string" && type_name != "variant") return false;
  rest_of_line();
  for (; count > 0; --count) {
    if (bytes_left() == 0) fail("expected a string, but the file ends");
    is_binary&& type_name != "variant" ? skip_binary_string() : static_cast<void>(rest_of_line());
  }
  return true;
}

/// The first two bits tell how many bytes the length has.
void LegacyInput::skip_binary_string() {
  const auto first = raw<std::uint8_t>();
  std::int64_t length = first & 0x3F;
  for (int more = (8 >> (first >> 6)) - 1; more > 0; --more) {
    length = length << 8 | raw<std::uint8_t>();
  }
  skip_bytes(checked_count(length, 1, "letter"));
}

bool LegacyInput::skip_metadata(std::size_t width) {
  // An array of that name has more on its line.
  if (Scanner ahead(*this);
      lower_case(ahead.word()) != "metadata" || !ahead.rest_of_line().empty()) {
    return false;
  }
  skip_lines(1);
  rest_of_line();
  bool names_components = false;
  while (!Scanner(*this).rest_of_line().empty()) {
    const std::string heading = lower_case(word());
    if (heading == "information") {
      skip_information();
    } else if (heading == "component_names") {
      for (std::size_t i = 0; i <= width && bytes_left() > 0; ++i) rest_of_line();
      names_components = true;
    } else {
      fail("expected COMPONENT_NAMES, INFORMATION or an empty line, found {}", excerpt(heading));
    }
  }
  return names_components;
}

void LegacyInput::skip_information() {
  std::size_t keys = size("key");
  rest_of_line();
  for (; keys > 0; --keys) {
    expect("NAME");
    rest_of_line();
    expect("DATA");
    // A list of strings has a line for each; a lone number may also be the value itself.
    for (auto strings = parse<std::int64_t>(rest_of_line()).value_or(0); strings > 0; --strings) {
      const std::string_view next = Scanner(*this).rest_of_line();
      if (next.empty() || next.starts_with("NAME ")) break;
      rest_of_line();
    }
  }
}

}  // namespace tetrefine::io::vtk
