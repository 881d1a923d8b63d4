#pragma once

// How far the elements of a lining are from their surface, as they are or as they would be.

#include "kernels/surface/surface.hpp"

namespace tetrefine::BACKEND {

/// A facet, or with the last two corners alike a ridge edge.
struct Piece {
  Triangle corners;
  /// `no_index` for none at all, which fits.
  SurfacePart part = no_index;
};

DEVICE inline Piece piece_of(const MeshView& mesh, const LiningView& lining, Index element) {
  const Simplex v = lining[element];
  if (v[0] == no_index) return {};
  return {mesh.triangle(v.with(2, v[2] == no_index ? v[1] : v[2])), lining.part_of(element)};
}

/// For each piece, the greater of its gap in tolerances, and of its tilt against the surface in
/// what is allowed. So it fits up to 1.
[[nodiscard]] Buffer<double> misfits_of(DeviceMesh& mesh, Span<const Piece> pieces);

/// The gap of each element of the lining. It is 0 for one that has a vertex short of the surface,
/// since no splitting would close it.
[[nodiscard]] Buffer<double> measure_gaps(DeviceMesh& mesh);

/// For each cell, whether it has an element whose gap is over the tolerance. Empty if none has.
[[nodiscard]] Buffer<Byte> mark_cells_at_gaps(DeviceMesh& mesh);

/// For each vertex, the first element that has it as a corner or a node, or `no_index`.
[[nodiscard]] Buffer<Index> first_elements_at_vertices(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
