#pragma once

#include <functional>
#include <span>
#include <vector>

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include "common/files/file_context.hpp"

/// From what VTK's readers give to a mesh or a cloud.
namespace tetrefine::io::vtk {

[[nodiscard]] MeshData from_grid(const FileContext& file, vtkUnstructuredGrid& grid,
                                 const ReadOptions& options);

[[nodiscard]] PointCloud to_cloud(const FileContext& file, vtkPointSet& set);

struct GridFile {
  FileContext file;
  vtkSmartPointer<vtkUnstructuredGrid> grid;
  /// The first point of each of the file's pieces, which VTK has put one after the other.
  std::vector<vtkIdType> piece_starts{0};
};

[[nodiscard]] GridFile read_xml_grid(const FileContext& file);

using CellVisitor = std::function<void(std::size_t cell, int type, std::span<const Index> nodes)>;

/// Checks offsets and node indices. VTK's readers do not, so its own accessors are not safe.
void for_each_cell(const FileContext& file, vtkUnstructuredGrid& grid, const CellVisitor& visit);

}  // namespace tetrefine::io::vtk
