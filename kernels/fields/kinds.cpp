#include "kernels/fields/kinds.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "kernels/fields/boundary_labels.hpp"
#include "kernels/fields/materials.hpp"
#include "kernels/fields/numbering.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

using Words = std::initializer_list<std::string_view>;

/// The words of a name such as "GlobalNodeID" or "bc_flag", in lower case.
std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words;
  unsigned char last = ' ';
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) != 0) {
      if (std::isalpha(last) == 0 || (std::islower(last) != 0 && std::isupper(letter) != 0))
        words.emplace_back();
      words.back() += static_cast<char>(std::tolower(letter));
    }
    last = letter;
  }
  return words;
}

bool is_among(std::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool is_named_as_boundary_label(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  return name == "medit:ref" ||
         std::any_of(words.begin(), words.end(), [](const std::string& word) {
           return is_among(word, {"bc", "bcs", "boundary", "marker", "markers", "wall"});
         });
}

/// Whether the field holds whole numbers, as integers or as reals.
bool is_whole(Device& device, const DeviceField& field) {
  const auto* reals = std::get_if<DeviceField::Reals>(&field.values);
  if (reals == nullptr) return true;
  const Span<const double> values = reals->view();
  const size_t width = field.width;
  const auto has_fraction = [=] DEVICE(Index row) -> bool {
    bool found = false;
    for (const double value : values.subspan(row * width, width))
      found = found || !(fabs(value) < 0x1p63 && value == floor(value));
    return found;
  };
  return find_first(device, "kinds", values.size() / width, has_fraction) == no_index;
}

template <class To, class From>
Buffer<To> converted(Device& device, Span<const From> values) {
  Buffer<To> result(device, values.size());
  const Span<To> copies = result.span();
  for_each<Word>(device, "kinds", values.size(),
                 [=] DEVICE(Word i) { copies[i] = static_cast<To>(values[i]); });
  return result;
}

void give_type_of_kind(Device& device, DeviceField& field, int dimension) {
  const auto refuse_kind = [&](const char* need) {
    throw InvalidInput("field '" + field.name + "' cannot be of the kind '" +
                       std::string(name_of(field.kind)) + "', which needs " + need);
  };
  const bool is_on_vertices = dimension == of_vertices;
  if (field.kind == FieldKind::material && is_on_vertices) refuse_kind("a field of cells");
  if (field.kind == FieldKind::boundary_label && !is_on_vertices)
    refuse_kind("a field of vertices");
  if (field.kind == FieldKind::ids || field.kind == FieldKind::boundary_label) {
    if (field.kind == FieldKind::ids && field.width != 1) refuse_kind("one number for each item");
    if (!is_whole(device, field)) refuse_kind("whole numbers");
    if (const auto* reals = std::get_if<DeviceField::Reals>(&field.values)) {
      field.values = converted<std::int64_t>(device, reals->view());
      field.stored_as = field.stored_as.value_or(StoredType::float64);
    }
  }
  const auto* integers = std::get_if<DeviceField::Integers>(&field.values);
  if (field.kind == FieldKind::extensive && integers != nullptr) {
    field.values = converted<double>(device, integers->view());
    field.stored_as.reset();
  }
}

/// Ours come as a set, which tells them from a user's field of one of these names.
bool is_diagnostic(DeviceMesh& mesh, const std::string& name, int dimension) {
  const Words of_cells{"quality", "parent", "round"};
  const auto is_there = [&](std::string_view other) {
    return mesh.cell_attributes.find(std::string(other)) != nullptr;
  };
  return (dimension == of_vertices ? is_among(name, {"inserted", "bucket_size", "won"})
                                   : is_among(name, of_cells)) &&
         std::all_of(of_cells.begin(), of_cells.end(), is_there);
}

bool sets_boundary_apart(DeviceMesh& mesh, const DeviceField& field) {
  const Depths depths(mesh);
  for (size_t column = 0; column < field.width; ++column) {
    if (!depths.set_boundary_apart(field, column)) return false;
  }
  return true;
}

FieldKind infer_on_vertices(DeviceMesh& mesh, const DeviceField& field) {
  const auto has_few_values = [&] {
    const size_t distinct = count_distinct(mesh.device, field);
    return distinct > 1 && are_few(distinct, mesh.points.size());
  };
  const bool is_named = is_named_as_boundary_label(field.name);
  // Gmsh files have only reals, but one that is 0 inside may as well be a solution.
  const bool is_label = std::holds_alternative<DeviceField::Reals>(field.values)
                            ? is_named && is_whole(mesh.device, field) && has_few_values()
                            : is_named || (has_few_values() && sets_boundary_apart(mesh, field));
  return is_label ? FieldKind::boundary_label : FieldKind::plain;
}

FieldKind infer_on_elements(DeviceMesh& mesh, const DeviceField& field, int dimension) {
  // In a file, one array spans the elements of every dimension.
  const DeviceField* of_cells = mesh.cell_attributes.find(field.name);
  if (dimension < 3 && of_cells != nullptr && is_chosen(of_cells->kind) &&
      of_cells->kind != FieldKind::ids) {
    return of_cells->kind;
  }
  // VTK's filters repeat these when they cut cells into tetrahedra.
  if (field.name == "vtkOriginalCellIds") return FieldKind::blended;
  const size_t distinct = count_distinct(mesh.device, field);
  if (distinct < 2) return FieldKind::plain;
  const bool may_be_repeats = field.kind == FieldKind::varying && distinct > few_anywhere;
  if (!may_be_repeats && are_few(distinct, mesh.attributes(dimension).count()))
    return FieldKind::material;
  return dimension == 3 ? FieldKind::varying : FieldKind::plain;
}

FieldKind infer_kind(DeviceMesh& mesh, const DeviceField& field, int dimension) {
  if (is_diagnostic(mesh, field.name, dimension)) return FieldKind::diagnostic;
  if (is_named_as_ids(field.name) && field.width == 1 && is_whole(mesh.device, field))
    return FieldKind::ids;
  return dimension == of_vertices ? infer_on_vertices(mesh, field)
                                  : infer_on_elements(mesh, field, dimension);
}

}  // namespace

bool is_named_as_ids(const std::string& name) {
  std::string letters;
  for (const std::string& word : words_of(name)) letters += word;
  const auto strike = [&](Words words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
      const size_t at = letters.find(word);
      if (at != std::string::npos) letters.erase(at, word.size());
      return at != std::string::npos;
    });
  };
  strike({"vtk"});
  strike({"node", "point", "vertex", "element", "elem", "cell"});
  return strike({"global"}) && strike({"ids", "id", "index", "number"}) && letters.empty();
}

void settle_kind(DeviceMesh& mesh, DeviceField& field, int dimension) {
  field.is_inferred =
      field.kind == FieldKind::inferred || (field.kind == FieldKind::varying && !mesh.peers);
  if (field.is_inferred) field.kind = infer_kind(mesh, field, dimension);
  give_type_of_kind(mesh.device, field, dimension);
  if (field.kind != FieldKind::ids) return;
  field.highest_id = highest_of(mesh.device, std::get<DeviceField::Integers>(field.values).view(),
                                field.highest_id);
  // It outlasts a list of stored elements that is dropped.
  DeviceField* of_cells =
      dimension == of_vertices ? nullptr : mesh.cell_attributes.find(field.name);
  if (of_cells != nullptr && dimension < 3)
    of_cells->highest_id = std::max(of_cells->highest_id, field.highest_id);
}

void settle_kinds(DeviceMesh& mesh) {
  for (int dimension = 3; dimension >= of_vertices; --dimension) {
    for (DeviceField& field : mesh.attributes(dimension).fields())
      settle_kind(mesh, field, dimension);
  }
  divide_into_zones(mesh);
}

void find_boundary_labels(DeviceMesh& mesh) {
  for (DeviceField& field : mesh.vertex_attributes.fields()) {
    const bool is_integer = std::holds_alternative<DeviceField::Integers>(field.values);
    if (is_integer && field.is_inferred && field.kind == FieldKind::plain)
      field.kind = infer_on_vertices(mesh, field);
  }
}

void outdate_diagnostics(DeviceMesh& mesh) {
  for (int dimension = of_vertices; dimension <= 3; ++dimension) {
    for (DeviceField& field : mesh.attributes(dimension).fields()) {
      if (field.kind == FieldKind::diagnostic) field.is_outdated = true;
    }
  }
}

}  // namespace tetrefine::BACKEND
