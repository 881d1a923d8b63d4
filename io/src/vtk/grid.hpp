#pragma once

#include <vtkSmartPointer.h>
#include <vtkUnstructuredGrid.h>

#include "common/file_context.hpp"

/// Conversions between a mesh and VTK's grid, which the XML and the legacy format share.
namespace tetrefine::io::vtk {

[[nodiscard]] MeshData from_grid(const FileContext& file, vtkUnstructuredGrid& grid,
                                 const ReadOptions& options);

/// The grid borrows the mesh's arrays wherever their layout is VTK's. It must not outlive the
/// mesh, and its values must not be changed.
[[nodiscard]] vtkSmartPointer<vtkUnstructuredGrid> to_grid(const FileContext& file,
                                                           const MeshData& mesh);

/// The point and cell arrays.
[[nodiscard]] std::vector<vtkAbstractArray*> attribute_arrays(vtkUnstructuredGrid& grid);

}  // namespace tetrefine::io::vtk
