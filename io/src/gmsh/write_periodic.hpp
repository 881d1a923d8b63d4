#pragma once

#include <string>

#include "gmsh/layout.hpp"
#include "gmsh/output.hpp"

namespace tetrefine::io::gmsh {

/// Shares out the periods' pairs among links between the layout's entities.
///
/// Gmsh ignores a link unless both its entities exist. Pairs that lie on none get two empty
/// surfaces, or two anchors in version 2, where an entity exists only through its elements.
void add_links(const MeshData& mesh, GmshVersion version, Layout& layout);

/// Writes $Periodic, if there are links.
void write_links(const Layout& layout, const NodeNumbers& numbers, Output& output);

/// They let the reader drop the anchors.
[[nodiscard]] std::string anchor_notes(const Layout& layout);

}  // namespace tetrefine::io::gmsh
