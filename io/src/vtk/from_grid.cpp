#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include <vtkCellData.h>
#include <vtkPointData.h>
#include <vtkUnsignedCharArray.h>

#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/point_checks.hpp"
#include "common/mesh/region_field.hpp"
#include "common/records/number_index.hpp"
#include "common/text/text.hpp"
#include "vtk/annotations.hpp"
#include "vtk/cell_types.hpp"
#include "vtk/fields.hpp"
#include "vtk/grid.hpp"

namespace tetrefine::io::vtk {
namespace {

/// In order of preference.
constexpr std::array region_names{region_array, "gmsh:physical", "medit:ref",    "MaterialIDs",
                                  "mat_id",     "attribute",     "CellEntityIds"};

void read_vertices(const FileContext& file, vtkPoints* points, MeshData& mesh) {
  if (points == nullptr) return;
  const auto count = static_cast<std::size_t>(points->GetNumberOfPoints());
  if (count > max_mesh_size) file.fail("a mesh can hold only {} nodes", max_mesh_size);
  mesh.vertices.reserve(count);
  for (vtkIdType i = 0; i < points->GetNumberOfPoints(); ++i) {
    const double* xyz = points->GetPoint(i);
    mesh.vertices.push_back({xyz[0], xyz[1], xyz[2]});
  }
  if (points->GetDataType() == VTK_FLOAT) mesh.coordinate_epsilon = 0x1p-23;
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
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return {};
  Field field = std::move(*found);
  fields.erase(found);
  if (field.width == 1 && make_integers(field)) {
    return std::get<Field::Integers>(std::move(field.values));
  }
  file.leave_out("the array {}, which is not one whole number a row", name);
  return {};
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

void read_point_data(const FileContext& file, vtkUnstructuredGrid& grid, MeshData& mesh) {
  mesh.point_fields = read_fields(file, *grid.GetPointData(), grid.GetNumberOfPoints());
  mesh.vertex_numbers = take_numbers(file, mesh.point_fields, node_array,
                                     [](std::size_t, std::int64_t) { return true; });
  const Field::Integers marks = take_own(file, mesh.point_fields, inserted_array);
  for (Index vertex = 0; vertex < marks.size(); ++vertex) {
    if (marks[vertex] != 0) mesh.inserted_vertices.push_back(vertex);
  }
}

/// Elements of different dimensions may share a number, and 0 stands for none.
Field::Integers take_element_numbers(const FileContext& file, vtkUnstructuredGrid& grid,
                                     std::vector<Field>& fields) {
  vtkUnsignedCharArray* types = grid.GetCellTypesArray();
  return take_numbers(file, fields, element_array, [&](std::size_t cell, std::int64_t number) {
    const auto row = static_cast<vtkIdType>(cell);
    return number != 0 && types != nullptr && row < types->GetNumberOfValues() &&
           classify(types->GetValue(row), 0).dimension == 3;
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

void read_cells(const FileContext& file, vtkUnstructuredGrid& grid, CellTags& tags,
                const Field::Integers& numbers, MeshBuilder& builder) {
  builder.mesh().provenance.numbers_are_positions = numbers.empty();
  for_each_cell(file, grid, [&](std::size_t cell, int type, std::span<const Index> nodes) {
    const CellShape shape = classify(type, nodes.size());
    if (!shape.is_complete) {
      file.fail("cell {} has {}, which does not fit its VTK type {}", cell,
                counted(nodes.size(), "node"), type);
    }
    const auto number = numbers.empty() ? static_cast<std::int64_t>(cell) : numbers[cell];
    if (shape.other_shape.empty()) {
      builder.add_simplex(shape.dimension, nodes, tags.of(cell, shape.dimension), number);
    } else {
      builder.add_other_shape(shape.other_shape, number);
    }
  });
}

void add_cell_fields(std::vector<Field> fields, const Annotations& annotations,
                     MeshBuilder& builder) {
  std::map<std::string, Dimensions> filled;
  for (const auto& [dimension, array] : annotations.filled) {
    filled[array].set(static_cast<std::size_t>(dimension));
  }
  for (Field& field : fields) {
    const Dimensions own = ~filled[field.name];
    builder.add_element_field(std::move(field), own);
  }
}

/// Gives the fields their kinds and times, and leaves out the rest of the field data.
void annotate_fields(const FileContext& file, const Annotations& annotations, vtkFieldData& data,
                     MeshData& mesh) {
  std::optional<double> grid_time;
  for (int dimension = FieldPlace::nodes; dimension <= 3; ++dimension) {
    const bool is_nodes = dimension == FieldPlace::nodes;
    for (Field& field : is_nodes ? mesh.point_fields : mesh.elements(dimension).fields) {
      if (!grid_time) grid_time = take_time(data);  // only a field can keep it
      const FieldPlace place{dimension, field.name};
      if (annotations.kinds.contains(place)) give_kind(field, annotations.kinds.at(place));
      if (annotations.times.empty()) field.time = grid_time;
      if (annotations.times.contains(place)) field.time = annotations.times.at(place);
    }
  }
  leave_out_arrays(file, data, "field data");
}

}  // namespace

MeshData from_grid(const FileContext& file, vtkUnstructuredGrid& grid, const ReadOptions& options) {
  MeshBuilder builder(file, options);
  MeshData& mesh = builder.mesh();
  const Annotations annotations = take_annotations(file, *grid.GetFieldData());
  mesh.groups = annotations.groups;
  read_vertices(file, grid.GetPoints(), mesh);
  read_point_data(file, grid, mesh);

  std::vector<Field> fields = read_fields(file, *grid.GetCellData(), grid.GetNumberOfCells());
  const auto find_regions = [&] { return std::ranges::find(fields, region_array, &Field::name); };
  const bool has_regions = find_regions() != fields.end();
  if (has_regions) {
    mesh.provenance.region_stored_as = find_regions()->stored_as.value_or(StoredType::int32);
  }
  CellTags tags(file, fields, annotations, builder.tags());
  if (has_regions && find_regions() == fields.end()) builder.set_region_source(region_array);
  read_cells(file, grid, tags, take_element_numbers(file, grid, fields), builder);
  add_cell_fields(std::move(fields), annotations, builder);
  annotate_fields(file, annotations, *grid.GetFieldData(), mesh);
  return std::move(builder).finish();
}

PointCloud to_cloud(const FileContext& file, vtkPointSet& set) {
  MeshData mesh;
  read_vertices(file, set.GetPoints(), mesh);
  check_points(file, mesh.vertices);
  PointCloud cloud{.points = std::move(mesh.vertices),
                   .labels = take_texts(*set.GetPointData(), set.GetNumberOfPoints())};
  cloud.fields = read_fields(file, *set.GetPointData(), set.GetNumberOfPoints());
  // These describe the mesh that the points were taken from.
  std::erase_if(cloud.fields, [](const Field& field) {
    return is_own_array(field.name) || field.name == vtkDataSetAttributes::GhostArrayName();
  });
  leave_out_arrays(file, *set.GetCellData(), "cell data");
  leave_out_arrays(file, *set.GetFieldData(), "field data");
  return cloud;
}

}  // namespace tetrefine::io::vtk
