#include <vtkCellArray.h>
#include <vtkUnsignedCharArray.h>

#include "common/text/text.hpp"
#include "vtk/grid.hpp"

namespace tetrefine::io::vtk {
namespace {

template <typename Array>
auto view_of(Array& array) {
  return std::span(array.GetPointer(0), static_cast<std::size_t>(array.GetNumberOfValues()));
}

template <typename Id>
void visit_cells(const FileContext& file, std::span<Id> offsets, std::span<Id> connectivity,
                 std::span<unsigned char> types, vtkIdType vertex_count, const CellVisitor& visit) {
  if (offsets.size() != types.size() + 1) file.fail("the cells and their types differ in count");
  std::vector<Index> nodes;
  for (std::size_t cell = 0; cell < types.size(); ++cell) {
    const Id start = offsets[cell];
    const Id end = offsets[cell + 1];
    if (start < 0 || end < start || end > std::ssize(connectivity)) {
      file.fail("cell {} has offsets that are out of range", cell);
    }
    nodes.clear();
    for (const Id node : std::span(connectivity.begin() + start, connectivity.begin() + end)) {
      if (node < 0 || node >= vertex_count) {
        file.fail("cell {} uses node {}, which does not exist", cell, node);
      }
      nodes.push_back(static_cast<Index>(node));
    }
    visit(cell, types[cell], nodes);
  }
}

}  // namespace

void for_each_cell(const FileContext& file, vtkUnstructuredGrid& grid, const CellVisitor& visit) {
  if (grid.GetNumberOfCells() == 0) return;
  if (grid.GetCellTypesArray() == nullptr) file.fail("the cells have no types");
  vtkCellArray& cells = *grid.GetCells();
  const auto types = view_of(*grid.GetCellTypesArray());
  if (cells.IsStorage64Bit()) {
    visit_cells(file, view_of(*cells.GetOffsetsArray64()), view_of(*cells.GetConnectivityArray64()),
                types, grid.GetNumberOfPoints(), visit);
  } else {
    visit_cells(file, view_of(*cells.GetOffsetsArray32()), view_of(*cells.GetConnectivityArray32()),
                types, grid.GetNumberOfPoints(), visit);
  }
}

}  // namespace tetrefine::io::vtk
