#include <algorithm>
#include <utility>

#include "engine/job/outputs/outputs.hpp"

namespace tetrefine::job {
namespace {

Field integer_field(std::string name, const std::vector<Index>& values) {
  return {.name = std::move(name), .values = Field::Integers(values.begin(), values.end())};
}

/// Returns whether there was such a field.
bool remove_field(std::vector<Field>& fields, const std::string& name) {
  return std::erase_if(fields, [&](const Field& field) { return field.name == name; }) > 0;
}

}  // namespace

std::vector<std::string> add_diagnostics(const Mesh& mesh, MeshData& data, Diagnostics more) {
  std::vector<std::string> replaced;
  const auto set_point_field = [&](Field field) {
    field.kind = FieldKind::diagnostic;
    if (remove_field(data.point_fields, field.name)) replaced.push_back(field.name);
    data.point_fields.push_back(std::move(field));
  };
  const auto set_cell_field = [&](Field field) {
    field.kind = FieldKind::diagnostic;
    // In a file, one cell array spans the elements of every dimension.
    bool found = false;
    for (int dimension = 0; dimension <= 3; ++dimension) {
      found |= remove_field(data.elements(dimension).fields, field.name);
    }
    if (found) replaced.push_back(field.name);
    data.cells.fields.push_back(std::move(field));
  };

  History history = mesh.history();
  for (Index& round : history.vertex_round) round = std::min<Index>(round, 1);
  set_cell_field({.name = "quality", .values = mesh.cell_qualities().to_host()});
  set_cell_field(integer_field("parent", history.cell_parent));
  set_cell_field(integer_field("round", history.cell_round));
  set_point_field(integer_field("inserted", history.vertex_round));
  set_point_field(integer_field("bucket_size", history.vertex_bucket_size));
  for (Field& field : more.on_cells) set_cell_field(std::move(field));
  for (Field& field : more.on_vertices) set_point_field(std::move(field));
  return replaced;
}

}  // namespace tetrefine::job
