#pragma once

#include <span>

#include "vtk/grid.hpp"

namespace tetrefine::io::vtk {

struct Piece {
  FileContext file;
  vtkSmartPointer<vtkUnstructuredGrid> grid;
};

/// One grid from one or more pieces, none of them empty. Ghost cells are dropped. Points of
/// different pieces are merged if they have the same coordinates and, if given, global ids.
[[nodiscard]] vtkSmartPointer<vtkUnstructuredGrid> join(const FileContext& file,
                                                        std::span<const Piece> pieces);

}  // namespace tetrefine::io::vtk
