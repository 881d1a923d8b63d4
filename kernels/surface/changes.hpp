#pragma once

// Judges the candidates of a round that would change a curved surface, all in one batch. A change
// *misfits* if it leaves a larger gap or tilt than is allowed, and than there was.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// A vertex that goes to another place, or merges into a neighbour.
struct Slide {
  /// `no_index` for a candidate that has withdrawn. No other is there twice.
  Index vertex = no_index;
  Index into = no_index;
  Point target{};
};

/// Puts the targets of the vertices on surfaces onto those. One that is not found there stays.
void project_slides(DeviceMesh& mesh, Span<Slide> slides);

/// These give 1 for each that misfits.
[[nodiscard]] Buffer<Byte> find_misfits(DeviceMesh& mesh, Span<const Slide> slides);
/// Each is the edge that goes, and then the one across it, or `no_index` if it is in no surface.
[[nodiscard]] Buffer<Byte> find_misfits(DeviceMesh& mesh, Span<const Simplex> flips);

}  // namespace tetrefine::BACKEND
