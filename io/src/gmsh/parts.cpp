#include "gmsh/parts.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "common/mesh/notes.hpp"
#include "gmsh/output.hpp"

namespace tetrefine::io::gmsh {
namespace {

/// By name and width.
using FieldsByName = std::map<std::pair<std::string, std::size_t>, Field*>;

/// Empty if a part is missing.
std::vector<Field*> take_parts(FieldsByName& fields, const Field& noted) {
  std::vector<Field*> parts;
  for (int i = 0; i < part_count(noted); ++i) {
    const Part part = part_of(noted, i);
    const auto found = fields.extract({part.name, part.columns.size()});
    if (found.empty()) return {};
    parts.push_back(found.mapped());
  }
  return parts;
}

Field::Reals joined_values(const std::vector<Field*>& parts, const Field& noted) {
  Field::Reals joined;
  for (int i = 0; i < part_count(noted); ++i) {
    const std::vector<int> columns = part_of(noted, i).columns;
    const auto& values = std::get<Field::Reals>(parts[i]->values);
    const std::size_t rows = values.size() / columns.size();
    joined.resize(rows * noted.width);
    const double* value = values.data();
    for (std::size_t row = 0; row < rows; ++row) {
      for (const int column : columns) {
        if (column != Part::zero) joined[row * noted.width + column] = *value;
        ++value;
      }
    }
  }
  return joined;
}

}  // namespace

int part_count(const Field& field) {
  return field.width <= 3 || field.width == 6 || field.width == 9 ? 1 : field.width;
}

Part part_of(const Field& field, int position) {
  if (part_count(field) > 1) {
    return {held_name(field.name, fmt::format("[{}]", position)), {position}};
  }
  std::vector<int> columns(field.width);
  std::iota(columns.begin(), columns.end(), 0);
  if (field.width == 2) columns.push_back(Part::zero);
  if (field.width == 6) columns = {0, 3, 5, 3, 1, 4, 5, 4, 2};  // from xx yy zz xy yz xz
  return {held_name(field.name), columns};
}

bool fits_a_view(const Field& field) {
  const Part part = part_of(field, 0);
  return part.name == field.name && std::cmp_equal(part.columns.size(), field.width);
}

void join_parts(std::vector<Field>& fields, const std::vector<Field>& noted) {
  FieldsByName by_name;
  for (Field& field : fields) by_name.try_emplace({field.name, field.width}, &field);
  for (const Field& note : noted) {
    const std::vector<Field*> parts = take_parts(by_name, note);
    if (parts.empty()) continue;
    Field& whole = *parts.front();
    if (whole.width != note.width) whole.values = joined_values(parts, note);
    for (Field* part : parts) part->width = 0;
    whole.name = note.name;
    whole.width = note.width;
    restore_field(whole, note);
  }
  std::erase_if(fields, [](const Field& field) { return field.width == 0; });
}

}  // namespace tetrefine::io::gmsh
