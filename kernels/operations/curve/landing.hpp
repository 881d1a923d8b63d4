#pragma once

// Rounds make their vertices on the facets. In a curved mesh these then *land*: all go to the
// surface at once, and those whose cells would be crushed go only a part of the way.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

struct LandingTask {
  /// All those that have a vertex which is due.
  CellSet cells;
  /// Whether the stranded vertices try again. They may then make no poor cell worse, and inner
  /// edges bend to make way. All the cells must be given.
  bool retries = false;
  /// For the first so many vertices: where each is to go in place of its projection, or NaN.
  Span<const Point> aims;
};

/// Returns how many of those that tried are stranded. It does nothing to a mesh that is not curved.
size_t land(DeviceMesh& mesh, const LandingTask& task);
inline size_t land(DeviceMesh& mesh) { return land(mesh, {CellSet::all(mesh.cells.size())}); }

/// Those on the lining that are stranded or due.
[[nodiscard]] Buffer<Index> list_stranded(DeviceMesh& mesh);

/// Aims for so many vertices, none of which has one.
[[nodiscard]] inline Buffer<Point> no_aims(Device& device, size_t count) {
  return all_ones<Point>(device, count);
}

}  // namespace tetrefine::BACKEND
