#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <set>
#include <type_traits>

#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkPointData.h>
#include <vtkTypeInt32Array.h>
#include <vtkTypeInt64Array.h>
#include <vtkUnsignedCharArray.h>

#include "common/element_lookup.hpp"
#include "common/text.hpp"
#include "vtk/annotations.hpp"
#include "vtk/cell_types.hpp"
#include "vtk/grid.hpp"

namespace tetrefine::io::vtk {
namespace {

/// The order of the grid's cells.
constexpr std::array dimensions{3, 2, 1, 0};

template <typename Value>
using ArrayOf = std::conditional_t<std::is_integral_v<Value>, vtkTypeInt64Array, vtkDoubleArray>;

template <typename Array>
vtkSmartPointer<Array> allocate(std::size_t rows, int width = 1) {
  auto array = vtkSmartPointer<Array>::New();
  array->SetNumberOfComponents(width);
  array->SetNumberOfTuples(static_cast<vtkIdType>(rows));
  return array;
}

/// Views the memory as the array's own type. VTK's writers only read it.
template <typename Array, typename Value>
vtkSmartPointer<Array> borrow(const std::vector<Value>& values, int width = 1) {
  using Stored = typename Array::ValueType;
  constexpr auto stored_each = static_cast<vtkIdType>(sizeof(Value) / sizeof(Stored));
  auto array = vtkSmartPointer<Array>::New();
  array->SetNumberOfComponents(width);
  array->SetArray(reinterpret_cast<Stored*>(const_cast<Value*>(values.data())),
                  stored_each * std::ssize(values), /*save=*/1);
  return array;
}

vtkSmartPointer<vtkDataArray> borrow(const Field& field) {
  const auto view = [&]<typename Value>(const std::vector<Value>& values) {
    return vtkSmartPointer<vtkDataArray>(borrow<ArrayOf<Value>>(values, field.width));
  };
  return std::visit(view, field.values);
}

void add_array(vtkFieldData& data, const std::string& name, vtkDataArray* array) {
  array->SetName(name.c_str());
  data.AddArray(array);
}

/// VTK would replace an array of the same name, and XML cannot hold control characters.
std::string free_name(const FileContext& file, vtkFieldData& data, const std::string& wanted) {
  const std::string base = wanted.empty() ? "unnamed" : printable(wanted);
  std::string name = base;
  const bool is_cell_data = vtkCellData::SafeDownCast(&data) != nullptr;
  for (int copy = 2; data.HasArray(name.c_str()) || (is_cell_data && name == tag_array); ++copy) {
    name = fmt::format("{}_{}", base, copy);
  }
  if (name != wanted) file.warn("the field {} is written as {}", excerpt(wanted), excerpt(name));
  return name;
}

std::size_t count_cells(const MeshData& mesh) {
  std::size_t count = 0;
  for (const int dimension : dimensions) count += mesh.element_count(dimension);
  return count;
}

std::size_t count_cell_nodes(const MeshData& mesh) {
  std::size_t count = 0;
  for (const int dimension : dimensions) count += mesh.elements(dimension).nodes.size();
  return count;
}

template <typename Array>
vtkSmartPointer<Array> make_connectivity(const MeshData& mesh) {
  const std::size_t count = count_cell_nodes(mesh);
  if constexpr (sizeof(typename Array::ValueType) == sizeof(Index)) {
    if (count == mesh.cells.nodes.size()) return borrow<Array>(mesh.cells.nodes);
  }
  auto array = allocate<Array>(count);
  auto* next = array->GetPointer(0);
  for (const int dimension : dimensions) {
    next = std::ranges::copy(mesh.elements(dimension).nodes, next).out;
  }
  return array;
}

template <typename Array>
void set_cells(vtkUnstructuredGrid& grid, const MeshData& mesh) {
  using Id = typename Array::ValueType;
  const auto offsets = allocate<Array>(count_cells(mesh) + 1);
  const auto types = allocate<vtkUnsignedCharArray>(count_cells(mesh));
  Id* offset = offsets->GetPointer(0);
  unsigned char* type = types->GetPointer(0);
  *offset = 0;
  for (const int dimension : dimensions) {
    const std::size_t count = mesh.element_count(dimension);
    const auto step = static_cast<Id>(mesh.nodes_per_element(dimension));
    for (std::size_t i = 0; i < count; ++i, ++offset) offset[1] = offset[0] + step;
    type = std::fill_n(type, count, simplex_type(dimension, mesh.order));
  }
  vtkNew<vtkCellArray> cells;
  cells->SetData(offsets.Get(), make_connectivity<Array>(mesh).Get());
  grid.SetCells(types, cells);
}

/// For each dimension, a number for each of the mesh's tags.
using TagNumbers = std::array<std::vector<std::int32_t>, 4>;

vtkSmartPointer<vtkDataArray> label_cells(const MeshData& mesh, const TagNumbers& numbers,
                                          std::int32_t untagged) {
  const auto array = allocate<vtkTypeInt32Array>(count_cells(mesh));
  std::int32_t* next = array->GetPointer(0);
  for (const int dimension : dimensions) {
    const std::vector<Index>& tags = mesh.elements(dimension).tags;
    if (tags.empty()) next = std::fill_n(next, mesh.element_count(dimension), untagged);
    for (const Index tag : tags) *next++ = numbers[static_cast<std::size_t>(dimension)][tag];
  }
  return array;
}

void add_tags(vtkCellData& data, const MeshData& mesh, Annotations& annotations) {
  TagNumbers regions;
  TagNumbers entries;
  std::set<std::pair<int, std::int32_t>> shown;
  for (const int dimension : dimensions) {
    const auto d = static_cast<std::size_t>(dimension);
    for (const Tag& tag : mesh.tags) regions[d].push_back(tag.region());
    entries[d].assign(mesh.tags.size(), -1);
    for (const Index tag : mesh.elements(dimension).tags) {
      if (entries[d][tag] >= 0) continue;
      entries[d][tag] = static_cast<std::int32_t>(annotations.tags.size());
      annotations.tags.push_back({dimension, mesh.tags[tag]});
      shown.emplace(dimension, mesh.tags[tag].region());
    }
  }
  add_array(data, region_array, label_cells(mesh, regions, 0));

  const auto is_plain = [](const Annotations::UsedTag& used) {
    return used.tag.entity == 0 && used.tag.groups.size() == (used.tag.region() == 0 ? 0 : 1);
  };
  if (std::ranges::all_of(annotations.tags, is_plain)) annotations.tags.clear();
  if (shown.size() < annotations.tags.size()) {
    add_array(data, tag_array, label_cells(mesh, entries, -1));
  }
}

/// One cell array: the fields of the same name and kind in each dimension, or null.
struct Column {
  const Field* first;
  std::array<const Field*, 4> parts{};
};

std::vector<Column> gather_columns(const MeshData& mesh) {
  std::vector<Column> columns;
  for (const int dimension : dimensions) {
    const auto d = static_cast<std::size_t>(dimension);
    for (const Field& field : mesh.elements(dimension).fields) {
      auto column = std::ranges::find_if(columns, [&](const Column& other) {
        return other.parts[d] == nullptr && other.first->name == field.name &&
               other.first->width == field.width &&
               other.first->values.index() == field.values.index();
      });
      if (column == columns.end()) column = columns.insert(column, Column{&field});
      column->parts[d] = &field;
    }
  }
  return columns;
}

/// Joins the parts of columns. An element with no value shows that of a cell which it bounds, since
/// a viewer draws it over that cell's face. Failing that it gets NaN, or 0 among integers.
class ColumnJoiner {
 public:
  explicit ColumnJoiner(const MeshData& mesh) : mesh_(mesh) {}

  vtkSmartPointer<vtkDataArray> join(const Column& column) {
    if (column.parts[3] != nullptr && count_cells(mesh_) == mesh_.element_count(3)) {
      return borrow(*column.parts[3]);
    }
    return column.first->values.index() == 0 ? join<double>(column) : join<std::int64_t>(column);
  }

 private:
  template <typename Value>
  vtkSmartPointer<vtkDataArray> join(const Column& column) {
    constexpr Value nothing = std::numeric_limits<Value>::quiet_NaN();  // 0 for an integer
    const auto width = static_cast<std::size_t>(column.first->width);
    const auto array = allocate<ArrayOf<Value>>(count_cells(mesh_), column.first->width);
    auto* const cell_values = array->GetPointer(0);
    auto* next = cell_values;
    for (const int dimension : dimensions) {
      if (const Field* part = column.parts[static_cast<std::size_t>(dimension)]) {
        next = std::ranges::copy(std::get<std::vector<Value>>(part->values), next).out;
      } else if (column.parts[3] == nullptr) {
        next = std::fill_n(next, width * mesh_.element_count(dimension), nothing);
      } else {
        for (const Index cell : bounded_cells(dimension)) {
          next = cell == no_index ? std::fill_n(next, width, nothing)
                                  : std::copy_n(cell_values + cell * width, width, next);
        }
      }
    }
    return array;
  }

  const std::vector<Index>& bounded_cells(int dimension) {
    auto& cells = bounded_cells_[static_cast<std::size_t>(dimension)];
    if (!cells) cells = find_bounded_cells(mesh_, dimension);
    return *cells;
  }

  const MeshData& mesh_;
  std::array<std::optional<std::vector<Index>>, 3> bounded_cells_;
};

void add_element_fields(const FileContext& file, vtkCellData& data, const MeshData& mesh,
                        Annotations& annotations) {
  ColumnJoiner joiner(mesh);
  for (const Column& column : gather_columns(mesh)) {
    const std::string name = free_name(file, data, column.first->name);
    add_array(data, name, joiner.join(column));
    for (const int dimension : dimensions) {
      const bool is_given = column.parts[static_cast<std::size_t>(dimension)] != nullptr;
      if (is_given || mesh.element_count(dimension) == 0) continue;
      annotations.filled.push_back({dimension, name});
    }
  }
}

void add_annotations(vtkFieldData& data, const Annotations& annotations) {
  const std::string text = to_text(annotations);
  if (text.empty()) return;
  const auto array = allocate<vtkUnsignedCharArray>(text.size());
  std::ranges::copy(text, array->GetPointer(0));
  add_array(data, annotation_array, array);
}

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> to_grid(const FileContext& file, const MeshData& mesh) {
  static_assert(sizeof(Point) == 3 * sizeof(double));
  auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
  vtkNew<vtkPoints> points;
  points->SetData(borrow<vtkDoubleArray>(mesh.vertices, 3));
  grid->SetPoints(points);
  for (const Field& field : mesh.point_fields) {
    vtkPointData& data = *grid->GetPointData();
    add_array(data, free_name(file, data, field.name), borrow(field));
  }

  if (std::in_range<std::int32_t>(count_cell_nodes(mesh))) {
    set_cells<vtkTypeInt32Array>(*grid, mesh);
  } else {
    set_cells<vtkTypeInt64Array>(*grid, mesh);
  }

  Annotations annotations{.groups = mesh.groups};
  add_tags(*grid->GetCellData(), mesh, annotations);
  add_element_fields(file, *grid->GetCellData(), mesh, annotations);
  add_annotations(*grid->GetFieldData(), annotations);
  return grid;
}

std::vector<vtkAbstractArray*> attribute_arrays(vtkUnstructuredGrid& grid) {
  std::vector<vtkAbstractArray*> arrays;
  for (vtkFieldData* data : std::array<vtkFieldData*, 2>{grid.GetPointData(), grid.GetCellData()}) {
    for (int i = 0; i < data->GetNumberOfArrays(); ++i) arrays.push_back(data->GetAbstractArray(i));
  }
  return arrays;
}

}  // namespace tetrefine::io::vtk
