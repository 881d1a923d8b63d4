#pragma once

// Uniform refinement of prisms into 8, and of quadrangles into 4.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// @throws InvalidInput if the mesh has other solid cells than these prisms.
void check_divisible(DeviceMesh& mesh);

/// The other cells while all edges are split at once.
class Division {
 public:
  /// Appends a vertex in the middle of each quadrangle, and to the cells' `edges` those of the
  /// rest.
  void prepare(DeviceMesh& mesh, Buffer<Simplex>& edges);

  /// All the other cells as they are to be, where `middles` are those of the edges.
  [[nodiscard]] std::vector<CarriedCells> children(DeviceMesh& mesh,
                                                   Span<const Index> middles) const;

 private:
  /// The edges, and for each quadrangle its three lowest corners.
  SimplexTable parts_;
  /// For the first entry of each edge, its place among the edges; and of a quadrangle, its vertex.
  Buffer<Index> places_;
};

}  // namespace tetrefine::BACKEND
