#pragma once

// How far the elements of a lining are from their surface, as they are or as they would be.

#include "kernels/surface/surface.hpp"

namespace tetrefine::BACKEND {

/// A vertex that goes onto the surface may always leave a cell of this shape, the quality 0.07.
inline constexpr double tolerable_shape = 0.02;

/// Whether a cell gets too poor by that, from and to these shapes.
DEVICE inline bool crushes(double before, double after) {
  return !(after > 0 && after >= std::min(+tolerable_shape, before / 4));
}

/// Whether a step is working on the corners of a second-order mesh.
[[nodiscard]] inline bool will_bend(const DeviceMesh& mesh) {
  return !mesh.vertex_attributes[Label::holds_node].empty();
}

/// What is left of the gap of a flat piece, once it has its nodes.
struct LastingGap {
  bool bends;

  explicit LastingGap(const DeviceMesh& mesh) : bends(will_bend(mesh)) {}
  [[nodiscard]] DEVICE double operator()(const Piece& piece, double gap) const {
    return bends && gap > 0 ? gap * std::min(1.0, gap / longest_side(piece.corners)) : gap;
  }
};

/// For each piece, the greater of its gap in tolerances, and of its tilt against the surface in
/// what is allowed. So it fits up to 1.
[[nodiscard]] Buffer<double> misfits_of(DeviceMesh& mesh, Span<const Piece> pieces);

/// The gap of each element of the lining. It is 0 for one that has a vertex short of the surface,
/// since no splitting would close it.
[[nodiscard]] Buffer<double> measure_gaps(DeviceMesh& mesh);

/// For each cell, whether it has an element whose gap is over the tolerance. Empty if none has.
[[nodiscard]] Buffer<Byte> mark_cells_at_gaps(DeviceMesh& mesh);
/// The same for the listed elements.
[[nodiscard]] Buffer<Byte> mark_cells_at(DeviceMesh& mesh, Span<const Index> listed);

/// For each vertex, the first element that has it as a corner or a node, or `no_index`.
[[nodiscard]] Buffer<Index> first_elements_at_vertices(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
