#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "common/files/line_ends.hpp"
#include "common/mesh/point_checks.hpp"
#include "formats.hpp"
#include "ply/header.hpp"

namespace tetrefine::io {
namespace ply {
namespace {

/// Calls `take` with a `double` or an `std::int64_t`.
template <typename Take>
void read_value(Scanner& scanner, StoredType type, const Take& take) {
  visit_type(type, [&]<typename Stored>(Stored) {
    const auto value = scanner.next_value<Stored>();
    if constexpr (std::is_integral_v<Stored> && sizeof(Stored) < sizeof(value)) {
      if (!std::in_range<std::int32_t>(value) && !std::in_range<std::uint32_t>(value)) {
        scanner.fail("{} is too large for the type {}", value,
                     stored_type_names.at(static_cast<std::size_t>(type)));
      }
    }
    take(value);
  });
}

std::size_t least_bytes(const Scanner& scanner, StoredType type) {
  return scanner.is_binary() ? visit_type(type, [](auto zero) { return sizeof zero; }) : 1;
}

void skip_list(Scanner& scanner, StoredType length_type, StoredType type) {
  std::int64_t length = 0;
  read_value(scanner, length_type, [&](auto value) { length = static_cast<std::int64_t>(value); });
  const std::size_t count = scanner.checked_count(length, least_bytes(scanner, type), "list item");
  for (std::size_t i = 0; i < count; ++i) read_value(scanner, type, [](auto) {});
}

/// Calls `take(property, value)` for each value that is in no list.
template <typename Take>
void read_rows(Scanner& scanner, const Element& element, const Take& take) {
  if (element.properties.empty()) return;
  std::size_t row_bytes = 0;
  for (const Property& property : element.properties) {
    row_bytes += least_bytes(scanner, property.length_type.value_or(property.type));
  }
  const std::string noun = printable(element.name) + " row";
  for (std::size_t rows = scanner.checked_count(element.count, row_bytes, noun); rows > 0; --rows) {
    if (!scanner.is_binary()) scanner.begin_row();
    for (std::size_t i = 0; i < element.properties.size(); ++i) {
      const Property& property = element.properties[i];
      if (property.length_type) {
        skip_list(scanner, *property.length_type, property.type);
      } else {
        read_value(scanner, property.type, [&](auto value) { take(i, value); });
      }
    }
    if (!scanner.is_binary()) scanner.end_row();
  }
}

const Element& find_vertices(const FileContext& file, const Header& header) {
  const auto found = std::ranges::find(header, "vertex", &Element::name);
  if (found == header.end()) file.fail("the header has no element named vertex");
  std::set<std::string_view> names;
  for (const Property& property : found->properties) {
    if (names.insert(property.name).second) continue;
    file.fail("the vertices have two properties named {}", excerpt(property.name));
  }
  return *found;
}

std::size_t find_axis(const FileContext& file, const Element& vertices, std::string_view axis) {
  for (std::size_t i = 0; i < vertices.properties.size(); ++i) {
    const Property& property = vertices.properties[i];
    if (!property.length_type && lower_case(property.name) == axis) return i;
  }
  file.fail("the vertices have no scalar property {}", axis);
}

PointCloud read_vertices(Scanner& scanner, const Element& vertices) {
  const FileContext& file = scanner.file();
  const std::array axes{find_axis(file, vertices, "x"), find_axis(file, vertices, "y"),
                        find_axis(file, vertices, "z")};
  std::vector<Field> columns;
  for (const Property& property : vertices.properties) {
    columns.push_back({property.name, 1, Field::Reals(), FieldKind::plain, property.type});
    if (property.type < StoredType::float32) columns.back().values = Field::Integers();
  }
  read_rows(scanner, vertices, [&]<typename Value>(std::size_t property, Value value) {
    std::get<std::vector<Value>>(columns[property].values).push_back(value);
  });

  PointCloud cloud{.points = std::vector<Point>(static_cast<std::size_t>(vertices.count))};
  for (std::size_t row = 0; row < cloud.points.size(); ++row) {
    const auto in_row = [row](const auto& values) { return static_cast<double>(values[row]); };
    const auto at = [&](std::size_t axis) {
      return std::visit(in_row, columns[axes[axis]].values);
    };
    cloud.points[row] = {at(0), at(1), at(2)};
  }
  check_points(file, cloud.points);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (vertices.properties[i].length_type) {
      file.warn("left out the list property {}", excerpt(columns[i].name));
    } else if (std::ranges::count(axes, i) == 0) {
      warn_if_wrapped(file, cloud.fields.emplace_back(std::move(columns[i])));
    }
  }
  return cloud;
}

/// The whole file, or the header alone if the values are binary.
std::span<char> text_part(std::string& bytes) {
  constexpr std::string_view last_line = "\rend_header";
  const std::size_t last = bytes.find(last_line);
  if (last == bytes.npos || bytes.rfind("\rformat binary", last) == bytes.npos) return bytes;
  const std::size_t end = bytes.find('\r', last + last_line.size());
  return std::span(bytes).first(end == bytes.npos ? bytes.size() : end + 1);
}

PointCloud read_cloud(const FileContext& file, std::string_view bytes) {
  Scanner scanner(file, bytes);
  const Header header = read_header(scanner);
  const Element& vertices = find_vertices(file, header);
  PointCloud cloud;
  for (const Element& element : header) {
    if (&element == &vertices) {
      cloud = read_vertices(scanner, element);
    } else if (element.count != 0) {
      read_rows(scanner, element, [](std::size_t, auto) {});
      file.warn("left out the element {}", excerpt(element.name));
    }
  }
  // A count that is too low would otherwise lose points silently.
  if (const std::size_t left = scanner.bytes_left(); !scanner.word().empty()) {
    file.warn("left out {} after the last element that the header announces",
              counted(left, "byte"));
  }
  if (!scanner.is_binary()) file.warn_if_cut(bytes);
  return cloud;
}

}  // namespace
}  // namespace ply

PointCloud read_ply(const FileContext& file, const PointOptions& options) {
  if (!options.columns.empty()) {
    file.warn("{} is ignored: the file names its coordinates", the_option("columns"));
  }
  std::string bytes = file.read_all();
  if (ends_lines_with_returns(bytes)) turn_returns_into_feeds(ply::text_part(bytes));
  return ply::read_cloud(file, without_byte_order_mark(bytes));
}

}  // namespace tetrefine::io
