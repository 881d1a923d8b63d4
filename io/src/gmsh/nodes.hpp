#pragma once

#include "gmsh/input.hpp"

/// The bodies of the sections that list nodes. Each adds to the mesh's vertices and their numbers.
namespace tetrefine::io::gmsh {

/// Versions 1 and 2.
void read_node_list(Input& input, MeshData& mesh, bool is_parametric);
/// Version 4.
void read_node_blocks(Input& input, MeshData& mesh);

}  // namespace tetrefine::io::gmsh
