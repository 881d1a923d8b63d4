#pragma once

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// The vertices at the middles of some edges that are about to be split: new ones, or in a
/// second-order mesh the edges' nodes.
class Midpoints {
 public:
  /// Takes the memory, but changes nothing yet.
  Midpoints(DeviceMesh& mesh, Buffer<Simplex> edges);

  /// The vertex of each edge.
  [[nodiscard]] Span<const Index> vertices() const { return vertices_.view(); }
  /// How many of them the mesh must make room for.
  [[nodiscard]] size_t new_count() const { return rows_.size(); }

  /// Call this just before the cells are rewritten.
  void add_to_mesh();

 private:
  DeviceMesh& mesh_;
  Buffer<Simplex> edges_;
  Buffer<Index> vertices_;

  VertexRows rows_;
};

}  // namespace tetrefine::BACKEND
