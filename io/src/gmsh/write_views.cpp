#include "gmsh/write_views.hpp"

#include <algorithm>
#include <limits>

#include "common/text.hpp"

namespace tetrefine::io::gmsh {
namespace {

/// The element fields of one name and width, by dimension; null where there is none.
struct SharedField {
  const Field* first = nullptr;
  std::array<const Field*, 4> parts{};
};

std::vector<SharedField> join_dimensions(const MeshData& mesh) {
  std::vector<SharedField> joined;
  for (int dimension = 3; dimension >= 0; --dimension) {
    for (const Field& field : mesh.elements(dimension).fields) {
      const auto found = std::ranges::find_if(joined, [&](const SharedField& other) {
        return other.first->name == field.name && other.first->width == field.width &&
               other.parts[dimension] == nullptr;
      });
      (found != joined.end() ? *found : joined.emplace_back(SharedField{&field})).parts[dimension] =
          &field;
    }
  }
  return joined;
}

void write_header(const FileContext& file, Output& output, std::string_view section,
                  const Field& field, std::size_t row_count) {
  // One string, the name; one real, the time; three integers: the step, width and length.
  output.print("${}\n1\n{}\n1\n0\n3\n0\n{}\n{}\n", section, quoted_name(file, field.name),
               field.width, row_count);
}

/// Without a field, the row is NaN.
void write_row(Output& output, std::int64_t number, const Field* field, std::size_t row,
               std::size_t width) {
  output.is_binary() ? output.int32(static_cast<std::int32_t>(number)) : output.size(number);
  for (std::size_t i = row * width; i < (row + 1) * width; ++i) {
    const auto value = [i](const auto& values) { return static_cast<double>(values[i]); };
    output.real(field != nullptr ? std::visit(value, field->values)
                                 : std::numeric_limits<double>::quiet_NaN());
  }
  output.end_record();
}

/// Every element gets a row, since some readers go by position and ignore the numbers.
void write_element_rows(Output& output, const SharedField& field, const Layout& layout) {
  std::int64_t number = 0;
  for (int dimension = 0; dimension <= 3; ++dimension) {
    for (const Listing& listing : layout[dimension].listings) {
      write_row(output, ++number, field.parts[dimension], listing.element, field.first->width);
    }
  }
}

}  // namespace

void write_views(const FileContext& file, const MeshData& mesh, const NodeNumbers& numbers,
                 const Layout& layout, Output& output) {
  std::vector<std::string> integers;
  const auto begin = [&](std::string_view section, const Field& field, std::size_t row_count) {
    if (holds_alternative<Field::Integers>(field.values)) integers.push_back(excerpt(field.name));
    write_header(file, output, section, field, row_count);
  };
  for (const Field& field : mesh.point_fields) {
    begin("NodeData", field, mesh.vertices.size());
    for (Index vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
      write_row(output, numbers.of(vertex), &field, vertex, field.width);
    }
    output.end_section("NodeData");
  }
  for (const SharedField& field : join_dimensions(mesh)) {
    begin("ElementData", *field.first, listing_count(layout));
    write_element_rows(output, field, layout);
    output.end_section("ElementData");
  }
  if (integers.empty()) return;
  file.warn("Gmsh has no integer fields; the values of {} are written as reals", listed(integers));
}

}  // namespace tetrefine::io::gmsh
