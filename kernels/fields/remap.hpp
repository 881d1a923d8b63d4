#pragma once

// Real values on cells that have replaced others. Rounds only copy them. Afterwards each such cell
// takes the mean of the old cells of its body and tag, weighted by the volume that it shares with
// them. That keeps integrals and bounds, and blurs no more for hundreds of rounds than for one.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// `width` values for each old cell, and the place for those of each new one.
struct RemappedColumn {
  const double* from;
  double* to;
  size_t width;
};

/// For a mesh with no gaps.
/// The first holds until the mesh next changes.
[[nodiscard]] CellShapes shapes_in(const DeviceMesh& mesh);
[[nodiscard]] CellShapes copy_shapes(const DeviceMesh& mesh);

/// A value that is not finite has no integral to keep, and passes from parent to child instead.
void remap(Device& device, const Journal& journal, const CellShapes& new_cells,
           Span<const Index> parents, const std::vector<RemappedColumn>& columns);

/// Notes in the journal what remapping will need, before a step that may do more than split cells.
/// Unless it copies the cells, the step must set any `old_cells` before it changes the mesh.
void prepare_remapping(DeviceMesh& mesh, bool records_cell_weights, bool copies_cells = true);

/// Sets the mesh's own fields from the journal of its step.
void remap_fields(DeviceMesh& mesh, const Journal& journal);

}  // namespace tetrefine::BACKEND
