#include "vtk/read/grid.hpp"

#include <algorithm>
#include <utility>

#include "vtk/cell_types.hpp"

namespace tetrefine::io::vtk {
namespace {

void check_point_count(const FileContext& file, std::size_t count) {
  if (count > max_mesh_size) file.fail("a mesh can hold only {} nodes", max_mesh_size);
}

template <typename Value>
void append(std::vector<Value>& all, const std::vector<Value>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

/// Returns false if they are not of one kind.
bool append_rows(Field& all, const Field& more) {
  if (all.width != more.width || all.stored_as != more.stored_as ||
      all.values.index() != more.values.index()) {
    return false;
  }
  std::visit([&]<typename List>(List& values) { append(values, std::get<List>(more.values)); },
             all.values);
  return true;
}

bool append_rows(Labels& all, const Labels& more) {
  append(all.values, more.values);
  return true;
}

template <typename Array>
void append_arrays(const FileContext& file, std::vector<Array>& all, std::vector<Array> more) {
  const auto refuse = [&](const Array& array) {
    file.fail("the array {} is missing in some pieces, or is of another kind", excerpt(array.name));
  };
  for (Array& array : all) {
    const auto same = std::ranges::find(more, array.name, &Array::name);
    if (same == more.end() || !append_rows(array, *same)) refuse(array);
    more.erase(same);
  }
  if (!more.empty()) refuse(more.front());
}

void append_section(const FileContext& file, Section& all, Section more) {
  append_arrays(file, all.fields, std::move(more.fields));
  append_arrays(file, all.texts, std::move(more.texts));
}

}  // namespace

void Grid::set_points(const Field& coordinates) {
  const auto copy = [&](const auto& values) {
    check_point_count(file, values.size() / 3);
    detail::resize_in_huge_pages(points, values.size() / 3);
    const auto at = [&](std::size_t i) { return static_cast<double>(values[i]); };
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] = {at(3 * i), at(3 * i + 1), at(3 * i + 2)};
    }
  };
  std::visit(copy, coordinates.values);
  is_single_precision = coordinates.stored_as == StoredType::float32;
}

void Grid::set_cells(const Field::Integers& types, std::span<const std::int64_t> ends,
                     const Field::Integers& nodes) {
  detail::reserve_in_huge_pages(cells.offsets, types.size() + 1);
  detail::reserve_in_huge_pages(cells.nodes, nodes.size());
  for (std::size_t cell = 0; cell < types.size(); ++cell) {
    const std::int64_t start = cell == 0 ? 0 : ends[cell - 1];
    if (ends[cell] < start || ends[cell] > std::ssize(nodes)) {
      file.fail("cell {} has offsets that are out of range", cell);
    }
    if (!std::in_range<std::uint8_t>(types[cell])) {
      file.fail("cell {} has the unknown type {}", cell, types[cell]);
    }
    // A polyhedron is only counted. A legacy file has its faces in place of its nodes.
    const std::int64_t end = types[cell] == vtk_polyhedron ? start : ends[cell];
    for (const std::int64_t node : std::span(nodes.begin() + start, nodes.begin() + end)) {
      if (node < 0 || node >= std::ssize(points)) {
        file.fail("cell {} uses node {}, which does not exist", cell, node);
      }
      cells.nodes.push_back(static_cast<Index>(node));
    }
    cells.close(static_cast<std::uint8_t>(types[cell]));
  }
}

std::optional<Field> take_field(std::vector<Field>& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) return std::nullopt;
  Field field = std::move(*found);
  fields.erase(found);
  return field;
}

Grid concatenate(const FileContext& file, std::vector<Grid> pieces) {
  if (pieces.empty()) return {file};
  Grid all = std::move(pieces.front());
  all.file = file;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    Grid piece = std::move(pieces[i]);
    const auto first = static_cast<Index>(all.points.size());
    check_point_count(file, first + piece.points.size());
    append(all.points, piece.points);
    all.is_single_precision = all.is_single_precision && piece.is_single_precision;
    for (std::size_t cell = 0; cell < piece.cells.size(); ++cell) {
      for (const Index node : piece.cells.nodes_of(cell)) all.cells.nodes.push_back(first + node);
      all.cells.close(piece.cells.types[cell]);
    }
    append_section(piece.file, all.point_data, std::move(piece.point_data));
    append_section(piece.file, all.cell_data, std::move(piece.cell_data));
  }
  return all;
}

}  // namespace tetrefine::io::vtk
