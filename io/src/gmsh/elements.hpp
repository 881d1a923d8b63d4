#pragma once

#include "common/mesh/mesh_builder.hpp"
#include "common/records/number_index.hpp"
#include "gmsh/entities.hpp"
#include "gmsh/input.hpp"

/// The bodies of the sections that list elements.
namespace tetrefine::io::gmsh {

/// Versions 1 and 2.
void read_element_list(Input& input, const NumberIndex& nodes, MeshBuilder& builder);
/// Version 4.
void read_element_blocks(Input& input, const NumberIndex& nodes, const Entities& entities,
                         MeshBuilder& builder);

}  // namespace tetrefine::io::gmsh
