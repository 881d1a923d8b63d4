#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/mesh/cell_faces.hpp"

namespace tetrefine::io {

/// The ends, ascending, then the middle or `no_index`.
using LineNodes = std::array<Index, 3>;

/// The triangles and lines that a set of nodes was meant to cover.
struct SurfaceCover {
  /// For each of the faces that were given.
  std::vector<bool> is_covered;
  std::vector<LineNodes> lines;
  /// The set is two opposite sides, and the walls between them have no nodes of their own.
  bool skips_walls = false;
};

/// `faces` are those round the members. At second order, the nodes on edges leave no doubt. At
/// first order a set also holds the corners of triangles that it only passes: those in the corners
/// of an outline, and the walls of a plate that is one cell thick. The surface's shape tells which.
[[nodiscard]] SurfaceCover cover_surface(std::span<const Point> points,
                                         std::span<const TriangleNodes> faces,
                                         const std::vector<bool>& is_member, bool takes_faces);

}  // namespace tetrefine::io
