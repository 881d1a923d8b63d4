#pragma once

#include <string>

#include "gmsh/layout.hpp"
#include "gmsh/output.hpp"

namespace tetrefine::io::gmsh {

/// Writes the fields as $NodeData and $ElementData.
void write_views(const FileContext& file, const MeshData& mesh, const NodeNumbers& numbers,
                 const Layout& layout, Output& output);

/// What the views do not tell of the fields. Warns of what even these cannot.
[[nodiscard]] std::string view_notes(const MeshData& mesh, const Layout& layout);

}  // namespace tetrefine::io::gmsh
