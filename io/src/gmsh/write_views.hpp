#pragma once

#include "gmsh/layout.hpp"
#include "gmsh/output.hpp"

namespace tetrefine::io::gmsh {

/// Writes the fields as $NodeData and $ElementData.
void write_views(const FileContext& file, const MeshData& mesh, const NodeNumbers& numbers,
                 const Layout& layout, Output& output);

}  // namespace tetrefine::io::gmsh
