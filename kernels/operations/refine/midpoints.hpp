#pragma once

#include "kernels/round/commit.hpp"

namespace tetrefine::BACKEND {

/// The vertices at the middles of some edges that are about to be split: new ones, or in a
/// second-order mesh the edges' nodes.
struct Midpoints {
  /// The vertex of each edge.
  Buffer<Index> vertices;
  VertexEdit edit;
};

[[nodiscard]] Midpoints make_midpoints(DeviceMesh& mesh, Buffer<Simplex> listed);

}  // namespace tetrefine::BACKEND
