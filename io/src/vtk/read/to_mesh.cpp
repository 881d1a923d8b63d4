#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/periods.hpp"
#include "common/mesh/point_checks.hpp"
#include "common/mesh/region_field.hpp"
#include "common/mesh/vectors.hpp"
#include "common/records/number_index.hpp"
#include "vtk/annotations.hpp"
#include "vtk/cell_types.hpp"
#include "vtk/read/grid.hpp"

namespace tetrefine::io::vtk {
namespace {

/// In order of preference.
constexpr std::array region_names{region_array, "gmsh:physical", "medit:ref",    "MaterialIDs",
                                  "mat_id",     "attribute",     "CellEntityIds"};

/// Tells what fields cannot hold.
std::vector<Field> to_fields(const FileContext& file, Section data) {
  for (const Labels& texts : data.texts) {
    file.leave_out("the array {}, which holds no numbers", excerpt(texts.name));
  }
  for (const Field& field : data.fields) {
    const auto* integers = std::get_if<Field::Integers>(&field.values);
    if (field.stored_as == StoredType::uint64 && integers != nullptr &&
        std::ranges::any_of(*integers, [](std::int64_t value) { return value < 0; })) {
      file.warn("in the array {}, values from 2^63 on become negative, except in VTK files",
                excerpt(field.name));
    }
  }
  if (!data.with_component_names.empty()) {
    file.leave_out("the component names of {}", listed(data.with_component_names));
  }
  return std::move(data.fields);
}

/// `kind` says what the arrays are, such as "field data".
void leave_out_arrays(const FileContext& file, const Section& data, std::string_view kind) {
  std::vector<std::string> names;
  for (const Field& field : data.fields) names.push_back(excerpt(field.name));
  for (const Labels& texts : data.texts) names.push_back(excerpt(texts.name));
  // PyVista's notes on the types of its arrays are nobody's data.
  std::erase_if(names,
                [](const std::string& name) { return name.starts_with("\"_PYVISTA_BITARRAY"); });
  if (!names.empty()) file.leave_out("the {} {}", kind, listed(names));
}

/// The labels in the named array; none if it is missing or unfit. Our own arrays are no fields,
/// and are removed.
std::vector<std::int32_t> take_labels(const FileContext& file, std::vector<Field>& fields,
                                      std::string_view name) {
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) return {};
  std::optional<std::vector<std::int32_t>> labels = as_labels(*field);
  if (!labels) {
    file.warn("the array {} gives no regions: it is not one whole 32-bit number for each cell",
              excerpt(name));
    return {};
  }
  if (name == region_array || name == tag_array) fields.erase(field);
  return std::move(*labels);
}

/// Removes one of our own arrays from the fields, and returns its values. There are none if it is
/// missing, or if another program has spoilt it.
Field::Integers take_own(const FileContext& file, std::vector<Field>& fields,
                         std::string_view name) {
  std::optional<Field> field = take_field(fields, name);
  if (!field) return {};
  if (field->width == 1 && make_integers(field->values)) {
    return std::get<Field::Integers>(std::move(field->values));
  }
  file.leave_out("the array {}, which is not one whole number a row", name);
  return {};
}

std::optional<double> take_time(std::vector<Field>& fields) {
  const auto field = std::ranges::find(fields, time_array, &Field::name);
  if (field == fields.end()) return std::nullopt;
  const auto only = [](const auto& values) {
    return values.size() == 1 ? std::optional(static_cast<double>(values[0])) : std::nullopt;
  };
  const std::optional<double> time = std::visit(only, field->values);
  if (time) fields.erase(field);
  return time;
}

/// A filter that cuts or splits cells repeats their numbers. Only the rows for which `counts`
/// holds are compared.
template <typename Counts>
Field::Integers take_numbers(const FileContext& file, std::vector<Field>& fields,
                             std::string_view name, const Counts& counts) {
  Field::Integers numbers = take_own(file, fields, name);
  NumberSet seen(numbers.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (!counts(row, numbers[row]) || seen.insert(numbers[row])) continue;
    file.leave_out("the array {}, in which {} repeats", name, numbers[row]);
    return {};
  }
  return numbers;
}

void read_point_data(const FileContext& file, Section data, MeshData& mesh) {
  mesh.point_fields = to_fields(file, std::move(data));
  mesh.vertex_numbers = take_numbers(file, mesh.point_fields, node_array,
                                     [](std::size_t, std::int64_t) { return true; });
  const Field::Integers marks = take_own(file, mesh.point_fields, inserted_array);
  for (Index vertex = 0; vertex < marks.size(); ++vertex) {
    if (marks[vertex] != 0) mesh.inserted_vertices.push_back(vertex);
  }
}

/// Elements of different dimensions may share a number, and 0 stands for none.
Field::Integers take_element_numbers(const FileContext& file, const Cells& cells,
                                     std::vector<Field>& fields) {
  return take_numbers(file, fields, element_array, [&](std::size_t cell, std::int64_t number) {
    return number != 0 && classify(cells.types[cell], 0).dimension == 3;
  });
}

/// Finds each cell's tag. The region has the last word, since a user may have edited it.
class CellTags {
 public:
  CellTags(const FileContext& file, std::vector<Field>& fields, const Annotations& annotations,
           TagTable& table)
      : annotated_(annotations.tags),
        table_(table),
        entries_(take_labels(file, fields, tag_array)) {
    for (const char* name : region_names) {
      if (regions_.empty()) regions_ = take_labels(file, fields, name);
    }
    for (const auto& [dimension, tag] : annotated_) {
      const auto [place, is_new] =
          only_entry_.try_emplace({dimension, tag.region()}, entry_to_tag_.size());
      if (!is_new) place->second = annotated_.size();
      entry_to_tag_.push_back(table.add(tag));
    }
  }

  Index of(std::size_t cell, int dimension) {
    const std::int32_t region = regions_.empty() ? 0 : regions_[cell];
    const std::size_t entry = find_entry(cell, dimension, region);
    const bool fits = entry < annotated_.size() && annotated_[entry].dimension == dimension &&
                      annotated_[entry].tag.region() == region;
    return fits ? entry_to_tag_[entry] : table_.add(region, 0);
  }

 private:
  [[nodiscard]] std::size_t find_entry(std::size_t cell, int dimension, std::int32_t region) const {
    if (!entries_.empty()) return static_cast<std::size_t>(entries_[cell]);
    const auto found = only_entry_.find({dimension, region});
    return found == only_entry_.end() ? annotated_.size() : found->second;
  }

  const std::vector<Annotations::UsedTag>& annotated_;
  TagTable& table_;
  std::vector<std::int32_t> entries_;
  std::vector<std::int32_t> regions_;
  std::vector<Index> entry_to_tag_;
  /// By dimension and region. Past the end where there are several.
  std::map<std::pair<int, std::int32_t>, std::size_t> only_entry_;
};

void add_cells(const FileContext& file, const Cells& cells, CellTags& tags,
               const Field::Integers& numbers, MeshBuilder& builder) {
  builder.mesh().provenance.numbers_are_positions = numbers.empty();
  builder.reserve(3, static_cast<std::size_t>(std::ranges::count(cells.types, vtk_tetra)));
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::span<const Index> nodes = cells.nodes_of(cell);
    const CellKind shape = classify(cells.types[cell], nodes.size());
    if (!shape.is_complete) {
      file.fail("cell {} has {}, which does not fit its VTK type {}", cell,
                counted(nodes.size(), "node"), cells.types[cell]);
    }
    const auto number = numbers.empty() ? static_cast<std::int64_t>(cell) : numbers[cell];
    if (shape.type != nullptr) {
      std::vector<Index> ordered(nodes.begin(), nodes.end());
      if (shape.type->code == vtk_voxel) voxel_order.to_mesh(ordered);
      if (shape.type->code == vtk_pixel) pixel_order.to_mesh(ordered);
      builder.add_cell(shape.type->shape, ordered, tags.of(cell, shape.dimension), number);
    } else if (shape.other_shape.empty()) {
      builder.add_simplex(shape.dimension, nodes, tags.of(cell, shape.dimension), number);
    } else {
      builder.add_other_shape(shape.other_shape, number);
    }
  }
}

/// Gmsh, meshio at second order and VTK from 9.7 on write the mirror image of earlier VTK's prisms.
/// Other formats would get those inside out.
void turn_mirrored_prisms(const FileContext& file, MeshData& mesh) {
  for (OtherCells& cells : mesh.others) {
    if (cells.shape != CellShape::prism) continue;
    const auto nodes_of = [&](std::size_t cell) {
      return std::span(cells.elements.nodes)
          .subspan(cell * cells.nodes_per_cell, cells.nodes_per_cell);
    };
    std::int64_t votes = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const auto edge = [&](int corner) {
        return minus(mesh.vertices[nodes_of(cell)[corner]], mesh.vertices[nodes_of(cell)[0]]);
      };
      const double height = dot(unit(cross(edge(1), edge(2))), edge(3));
      // A cell of no thickness has no say.
      if (std::abs(height) > 1e-9 * length(edge(1))) votes += height > 0 ? 1 : -1;
    }
    if (votes <= 0) continue;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) prism_by_layers.to_mesh(nodes_of(cell));
    file.warn("reordered the nodes of {}, which VTK before 9.7 takes to be inside out",
              counted(cells.size(), "prism"));
  }
}

void add_cell_fields(std::vector<Field> fields, const Annotations& annotations,
                     MeshBuilder& builder) {
  const MeshData& mesh = builder.mesh();
  std::map<std::string, Blocks> filled;
  for (const auto& [place, array] : annotations.filled) {
    for (int block = 0; block < block_count(mesh); ++block) {
      if (FieldPlace::of(mesh, block) == place) filled[array].set(block);
    }
  }
  for (Field& field : fields) {
    const Blocks own = ~filled[field.name];
    builder.add_element_field(std::move(field), own);
  }
}

std::vector<Period> take_periods(const FileContext& file, std::vector<Field>& fields) {
  const std::optional<Field> field = take_field(fields, period_array);
  if (!field) return {};
  const auto* values = std::get_if<Field::Reals>(&field->values);
  if (values == nullptr || values->size() % 12 != 0) {
    file.fail("the array {} is damaged: it is not 12 reals a row", period_array);
  }
  std::vector<Period> periods(values->size() / 12);
  const double* row = values->data();
  for (Period& period : periods) {
    period.shift = {row[0], row[1], row[2]};
    std::copy_n(row + 3, 9, period.rotation.begin());
    row += 12;
  }
  check_rigid(file, periods);
  return periods;
}

/// Gives the fields their kinds and times, and leaves out the rest of the field data.
void annotate_fields(const FileContext& file, const Annotations& annotations, Section& data,
                     MeshData& mesh) {
  std::optional<double> grid_time;
  for (int block = FieldPlace::nodes; block < block_count(mesh); ++block) {
    const bool is_nodes = block == FieldPlace::nodes;
    for (Field& field : is_nodes ? mesh.point_fields : elements_of(mesh, block).fields) {
      if (!grid_time) grid_time = take_time(data.fields);  // only a field can keep it
      const FieldPlace place{FieldPlace::of(mesh, block), field.name};
      if (annotations.kinds.contains(place)) give_kind(field, annotations.kinds.at(place));
      if (annotations.times.empty()) field.time = grid_time;
      if (annotations.times.contains(place)) field.time = annotations.times.at(place);
    }
  }
  leave_out_arrays(file, data, "field data");
}

}  // namespace

MeshData to_mesh(Grid grid, const ReadOptions& options) {
  const FileContext& file = grid.file;
  MeshBuilder builder(file, options);
  MeshData& mesh = builder.mesh();
  const Field::Integers letters = take_own(file, grid.field_data.fields, annotation_array);
  const Annotations annotations =
      parse_annotations(file, std::string(letters.begin(), letters.end()));
  mesh.groups = annotations.groups;
  mesh.periods = take_periods(file, grid.field_data.fields);
  mesh.vertices = std::move(grid.points);
  if (grid.is_single_precision) mesh.coordinate_epsilon = 0x1p-23;
  read_point_data(file, std::move(grid.point_data), mesh);

  std::vector<Field> fields = to_fields(file, std::move(grid.cell_data));
  const auto find_regions = [&] { return std::ranges::find(fields, region_array, &Field::name); };
  const bool has_regions = find_regions() != fields.end();
  if (has_regions) {
    mesh.provenance.region_stored_as = find_regions()->stored_as.value_or(StoredType::int32);
  }
  CellTags tags(file, fields, annotations, builder.tags());
  if (has_regions && find_regions() == fields.end()) builder.set_region_source(region_array);
  add_cells(file, grid.cells, tags, take_element_numbers(file, grid.cells, fields), builder);
  grid.cells = {};
  builder.settle_order();
  // Our own files all have regions, and give back what they were given.
  if (!has_regions) turn_mirrored_prisms(file, mesh);
  add_cell_fields(std::move(fields), annotations, builder);
  annotate_fields(file, annotations, grid.field_data, mesh);
  return std::move(builder).finish();
}

PointCloud to_cloud(Grid grid) {
  check_points(grid.file, grid.points);
  PointCloud cloud{.points = std::move(grid.points)};
  // An array with several strings for each point is left out.
  for (Labels& texts : std::exchange(grid.point_data.texts, {})) {
    const bool fits = texts.values.size() == cloud.points.size();
    (fits ? cloud.labels : grid.point_data.texts).push_back(std::move(texts));
  }
  cloud.fields = to_fields(grid.file, std::move(grid.point_data));
  // These describe the mesh that the points were taken from.
  std::erase_if(cloud.fields, [](const Field& field) {
    return is_own_array(field.name) || is_ghost_array(field.name);
  });
  leave_out_arrays(grid.file, grid.cell_data, "cell data");
  leave_out_arrays(grid.file, grid.field_data, "field data");
  return cloud;
}

}  // namespace tetrefine::io::vtk
