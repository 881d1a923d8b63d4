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

/// The values of a property, as its type has them. Those of a list are not kept.
struct Column {
  Field::Reals reals;
  Field::Integers integers;

  void add(double value) { reals.push_back(value); }
  void add(std::int64_t value) { integers.push_back(value); }
};
using Columns = std::vector<Column>;

/// Reads the values that follow the header, one element after another.
class Body {
 public:
  Body(Scanner& scanner, bool is_binary) : scanner_(scanner), is_binary_(is_binary) {}

  Columns read(const Element& element) {
    Columns columns(element.properties.size());
    scan(element, [&](std::size_t property, auto value) { columns[property].add(value); });
    return columns;
  }

  void skip(const Element& element) {
    scan(element, [](std::size_t, auto) {});
  }

  /// A count that is too low would otherwise lose points silently.
  void warn_of_leftovers() {
    const std::size_t left = scanner_.bytes_left();
    if (scanner_.word().empty()) return;
    scanner_.file().warn("left out {} after the last element that the header announces",
                         counted(left, "byte"));
  }

 private:
  template <typename OnValue>
  void scan(const Element& element, OnValue on_value) {
    if (element.properties.empty()) return;
    const std::size_t rows = scanner_.checked_count(element.count, least_bytes(element),
                                                    printable(element.name) + " row");
    for (std::size_t row = 0; row < rows; ++row) {
      if (!is_binary_) scanner_.begin_row();
      for (std::size_t i = 0; i < element.properties.size(); ++i) {
        const Property& property = element.properties[i];
        if (property.length_type != nullptr) {
          skip_list(property);
        } else if (property.type->is_integer()) {
          on_value(i, integer(*property.type));
        } else {
          on_value(i, real(*property.type));
        }
      }
      if (!is_binary_) scanner_.end_row();
    }
  }

  double real(const ScalarType& type) {
    return is_binary_ ? type.read_real(scanner_) : scanner_.number<double>();
  }

  std::int64_t integer(const ScalarType& type) {
    if (is_binary_) return type.read_integer(scanner_);
    const auto whole = scanner_.number<std::int64_t>();
    if (type.bytes < sizeof(whole) && !std::in_range<std::int32_t>(whole) &&
        !std::in_range<std::uint32_t>(whole)) {
      scanner_.fail("{} is too large for the type {}", whole, type.name);
    }
    return whole;
  }

  void skip_list(const Property& list) {
    const std::int64_t length = integer(*list.length_type);
    const std::size_t count = scanner_.checked_count(length, least_bytes(*list.type), "list item");
    for (std::size_t i = 0; i < count; ++i) {
      if (list.type->is_integer()) {
        integer(*list.type);
      } else {
        real(*list.type);
      }
    }
  }

  [[nodiscard]] std::size_t least_bytes(const ScalarType& type) const {
    return is_binary_ ? type.bytes : 1;
  }

  [[nodiscard]] std::size_t least_bytes(const Element& element) const {
    std::size_t bytes = 0;
    for (const auto& [name, type, length_type] : element.properties) {
      bytes += least_bytes(length_type != nullptr ? *length_type : *type);
    }
    return bytes;
  }

  Scanner& scanner_;
  bool is_binary_;
};

/// The positions of x, y and z among the properties.
using Axes = std::array<std::size_t, 3>;

const Element& find_vertices(const FileContext& file, const Header& header) {
  const auto found = std::ranges::find(header.elements, "vertex", &Element::name);
  if (found == header.elements.end()) file.fail("the header has no element named vertex");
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
    if (property.length_type == nullptr && lower_case(property.name) == axis) return i;
  }
  file.fail("the vertices have no scalar property {}", axis);
}

std::vector<Point> to_points(const FileContext& file, Columns& columns, const Axes& axes) {
  for (const std::size_t axis : axes) {
    auto& [reals, integers] = columns[axis];
    if (reals.empty()) reals.assign(integers.begin(), integers.end());
  }
  std::vector<Point> points(columns[axes[0]].reals.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = {columns[axes[0]].reals[i], columns[axes[1]].reals[i], columns[axes[2]].reals[i]};
  }
  check_points(file, points);
  return points;
}

Field to_field(const FileContext& file, const Property& property, Column column) {
  Field field{property.name, 1, std::move(column.reals), FieldKind::plain,
              property.type->stored_as};
  if (field.stored_as == StoredType::uint64 &&
      std::ranges::any_of(column.integers, [](std::int64_t value) { return value < 0; })) {
    file.warn("in the property {}, values from 2^63 on become negative", excerpt(property.name));
  }
  if (property.type->is_integer()) field.values = std::move(column.integers);
  return field;
}

PointCloud read_vertices(const FileContext& file, Body& body, const Element& vertices) {
  const Axes axes{find_axis(file, vertices, "x"), find_axis(file, vertices, "y"),
                  find_axis(file, vertices, "z")};
  Columns columns = body.read(vertices);
  PointCloud cloud{.points = to_points(file, columns, axes)};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Property& property = vertices.properties[i];
    if (property.length_type != nullptr) {
      file.warn("left out the list property {}", excerpt(property.name));
    } else if (std::ranges::count(axes, i) == 0) {
      cloud.fields.push_back(to_field(file, property, std::move(columns[i])));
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
  Body body(scanner, header.is_binary);
  PointCloud cloud;
  for (const Element& element : header.elements) {
    if (&element == &vertices) {
      cloud = read_vertices(file, body, element);
    } else if (element.count != 0) {
      body.skip(element);
      file.warn("left out the element {}", excerpt(element.name));
    }
  }
  body.warn_of_leftovers();
  if (!header.is_binary) file.warn_if_cut(bytes);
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
