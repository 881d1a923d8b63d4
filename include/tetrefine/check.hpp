#pragma once

#include <cstddef>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

/// What a valid mesh may have, by design as in a contact model, or by mistake. Lists ascend.
struct MeshCheck {
  /// The sets of cells that are joined through faces.
  std::size_t pieces = 0;
  /// Those that lie at a vertex with a lower index.
  Array<Index> coincident_vertices;
  /// Those that no cell has.
  Array<Index> unused_vertices;
  /// Those that lie on a face or an edge of a cell, but at none of its corners.
  Array<Index> hanging_vertices;
  Array<Index> overlapping_cells;
};

}  // namespace tetrefine
