#pragma once

// Forces on nodes stand for a load on the lines, faces or cells between them. So they go to a new
// mesh as a density, which is integrated there.

#include <map>
#include <span>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io::abaqus {

using NodalForces = std::map<Index, double>;

/// Connected simplices of one dimension and of the mesh's order.
struct LoadedPiece {
  const MeshData& mesh;
  int dimension;
  std::vector<std::span<const Index>> elements;
};

/// The first moment is about the piece's centroid, so an even load stays even when that is curved.
struct Resultant {
  double total = 0;
  Point moment{};
};

/// At every node of the piece. It is linear in each element, and even for the forces of an even
/// load.
[[nodiscard]] std::map<Index, double> density_of(const LoadedPiece& piece,
                                                 const NodalForces& forces);

[[nodiscard]] Resultant resultant_of(const LoadedPiece& piece, const NodalForces& forces);

/// The consistent forces of the density, plus the linear one that gives them this resultant.
[[nodiscard]] NodalForces forces_of(const LoadedPiece& piece,
                                    const std::map<Index, double>& density,
                                    const Resultant& resultant);

}  // namespace tetrefine::io::abaqus
