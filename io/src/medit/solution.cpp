#include "medit/solution.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "common/files/limits.hpp"
#include "common/files/line_ends.hpp"
#include "common/mesh/notes.hpp"
#include "medit/input.hpp"
#include "medit/output.hpp"

namespace tetrefine::io::medit {
namespace {

/// The widths of the types 1 to 4: scalar, vector, symmetric tensor and full tensor.
constexpr std::array type_widths{1, 3, 6, 9};

constexpr std::array<std::string_view, owner_count> owner_names{
    "node", "edge", "triangle", "tetrahedron", "quadrangle", "pyramid", "prism", "hexahedron"};

/// Medit has xx xy yy xz yz zz, and a mesh has VTK's xx yy zz xy yz xz.
std::size_t component(const Field& field, int column) {
  constexpr std::array<std::size_t, 6> symmetric{0, 3, 1, 5, 4, 2};
  return field.width == 6 ? symmetric[column] : column;
}

std::size_t row_count(const MeshData& mesh, int block) {
  return block == 0 ? mesh.vertices.size() : count_of(mesh, block);
}

std::size_t row_count(const std::vector<const Field*>& fields) {
  if (fields.empty()) return 0;
  return std::visit([](const auto& values) { return values.size(); }, fields[0]->values) /
         fields[0]->width;
}

std::vector<Field>& fields_at(MeshData& mesh, int block) {
  return block == 0 ? mesh.point_fields : elements_of(mesh, block).fields;
}

std::string field_name(int owner, std::size_t position, std::size_t count) {
  // One name serves all the cells, so that they share an array in other formats.
  constexpr std::array stems{"sol",      "edge_sol", "triangle_sol", "cell_sol", "quadrangle_sol",
                             "cell_sol", "cell_sol", "cell_sol"};
  return count == 1 ? stems[owner] : fmt::format("{}_{}", stems[owner], position + 1);
}

std::vector<Field> read_types(Input& input, int owner) {
  const std::size_t count = input.checked(input.small(), 1, "field");
  check_field_count(input.file(), count);
  std::vector<Field> fields(count);
  if (fields.empty()) input.fail("the section has no fields");
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::int64_t type = input.small();
    if (type < 1 || type > 4) input.fail("the type of a field is {}, not 1 to 4", type);
    fields[i] = {field_name(owner, i, fields.size()), type_widths[type - 1]};
  }
  return fields;
}

void read_rows(Input& input, std::size_t count, std::vector<Field>& fields) {
  for (Field& field : fields) field.values = Field::Reals(count * field.width);
  for (std::size_t row = 0; row < count; ++row) {
    for (Field& field : fields) {
      double* values = &std::get<Field::Reals>(field.values)[row * field.width];
      for (int i = 0; i < field.width; ++i) values[component(field, i)] = input.real();
    }
  }
}

void read_section(Input& input, int owner, MeshData& mesh, int block) {
  const std::int64_t announced = input.integer();
  std::vector<Field> fields = read_types(input, owner);
  std::size_t width = 0;
  for (const Field& field : fields) width += field.width;
  const std::size_t count = input.checked(announced, width, "row");
  if (count != row_count(mesh, block)) {
    input.file().leave_out("{}, which is for another mesh: it has {} for {}",
                           solution_keywords[owner].name, counted(count, "row"),
                           counted(row_count(mesh, block), owner_names[owner]));
    input.skip_section();
    return;
  }
  if (count == 0) return;
  read_rows(input, count, fields);
  for (Field& field : fields) fields_at(mesh, block).push_back(std::move(field));
}

/// A field of any other width becomes so many scalars.
std::vector<int> types_of(const std::vector<const Field*>& fields) {
  std::vector<int> types;
  for (const Field* field : fields) {
    const auto found = std::ranges::find(type_widths, field->width);
    if (found == type_widths.end()) {
      types.insert(types.end(), field->width, 1);
    } else {
      types.push_back(1 + static_cast<int>(found - type_widths.begin()));
    }
  }
  return types;
}

std::size_t section_bytes(const std::vector<const Field*>& fields, std::size_t rows) {
  std::size_t bytes = 4 * (1 + types_of(fields).size());
  for (const Field* field : fields) bytes += 8 * rows * field->width;
  return bytes;
}

void write_section(Output& output, int owner, const std::vector<const Field*>& fields,
                   std::size_t rows) {
  output.begin_section(solution_keywords[owner], rows, section_bytes(fields, rows));
  const std::vector<int> types = types_of(fields);
  output.integer(types.size());
  for (const int type : types) output.integer(type);
  output.end_row();
  for (std::size_t row = 0; row < rows; ++row) {
    for (const Field* field : fields) {
      const auto write = [&](const auto& values) {
        for (int i = 0; i < field->width; ++i) {
          output.add(static_cast<double>(values[row * field->width + component(*field, i)]));
        }
      };
      std::visit(write, field->values);
    }
    output.end_row();
  }
}

Field column_of(const Field& field, int column) {
  const auto select = [&]<typename Values>(const Values& values) {
    Values some(values.size() / field.width);
    for (std::size_t row = 0; row < some.size(); ++row)
      some[row] = values[row * field.width + column];
    return field.with_values(std::move(some));
  };
  Field scalar = std::visit(select, field.values);
  scalar.width = 1;
  return scalar;
}

/// They describe the fields by the names and widths that they are read with.
std::string section_notes(int owner, const std::vector<const Field*>& fields) {
  const std::string prefix = prefix_for(owner_names[owner]);
  const std::size_t count = types_of(fields).size();
  std::string notes;
  std::size_t next = 0;
  for (const Field* field : fields) {
    const auto parts = static_cast<int>(types_of({field}).size());
    for (int i = 0; i < parts; ++i, ++next) {
      if (!needs_notes(*field) && !field->time) continue;
      Field part = parts > 1 ? column_of(*field, i) : *field;
      part.name = field_name(owner, next, count);
      notes += field_notes(prefix, part) + large_value_notes(prefix, part);
    }
  }
  return notes;
}

void restore_fields(std::vector<Field>& fields, const std::vector<Field>& noted) {
  std::map<std::string_view, const Field*> by_name;
  for (const Field& note : noted) by_name[note.name] = &note;
  for (Field& field : fields) {
    const auto found = by_name.find(field.name);
    if (found != by_name.end() && found->second->width == field.width)
      restore_field(field, *found->second);
  }
}

}  // namespace

void read_solution(const FileContext& file, MeshData& mesh) {
  const std::string bytes = read_with_line_feeds(file);
  Input input(file, without_byte_order_mark(bytes));
  DistinctNames skipped;
  while (const std::optional<Keyword> keyword = input.next_section()) {
    const auto found = std::ranges::find(solution_keywords, *keyword);
    const auto owner = static_cast<int>(found - solution_keywords.begin());
    if (const std::optional<int> block =
            owner < owner_count ? block_of(mesh, owner) : std::nullopt) {
      read_section(input, owner, mesh, *block);
    } else {
      input.leave_out_section(*keyword, skipped);
    }
  }
  input.warn_if_cut();
  file.leave_out_sections(skipped);
  const Notes notes = input.notes();
  for (int owner = 0; owner < owner_count; ++owner) {
    if (const std::optional<int> block = block_of(mesh, owner))
      restore_fields(fields_at(mesh, *block), notes.fields_of(owner_names[owner]));
  }
}

void warn_of_changes(const FileContext& file, const Solution& solution) {
  std::vector<std::string> changes;
  for (int owner = 0; owner < owner_count; ++owner) {
    const std::size_t count = types_of(solution[owner]).size();
    std::size_t next = 0;
    for (const Field* field : solution[owner]) {
      const std::size_t parts = types_of({field}).size();
      std::string name = field_name(owner, next, count);
      next += parts;
      if (parts > 1) name += " to " + field_name(owner, next - 1, count);
      const std::string change = excerpt(field->name) + " is " + name;
      if (name != field->name &&
          (owner < first_other_block || std::ranges::count(changes, change) == 0))
        changes.push_back(change);
    }
  }
  if (!changes.empty())
    file.warn("the format has no field names; {}. Mmg would take this file for its metric",
              listed(changes));
  const bool is_metric =
      solution[0].size() == 1 && (solution[0][0]->width == 1 || solution[0][0]->width == 6);
  if (is_metric && file.extension() == ".solb") {
    file.warn("Mmg looks only for a .sol; to use this as its metric, give it -sol {}",
              file.path().string());
  }
}

void write_solution(OutputFile& target, bool is_binary, const Solution& solution) {
  std::size_t bytes = 0;
  for (int owner = 0; owner < owner_count; ++owner) {
    bytes += section_bytes(solution[owner], row_count(solution[owner]));
  }
  Output output(target, is_binary, bytes);
  std::string notes;
  for (int owner = 0; owner < owner_count; ++owner) {
    if (solution[owner].empty()) continue;
    write_section(output, owner, solution[owner], row_count(solution[owner]));
    notes += section_notes(owner, solution[owner]);
  }
  if (solution != Solution{}) notes += solution_signature;
  output.finish(notes);
}

}  // namespace tetrefine::io::medit
