#pragma once

#include "kernels/operations/place/snapping.hpp"

namespace tetrefine::BACKEND {

/// The points that were not well inside a cell, and where they were before they snapped.
struct DoubtfulPoints {
  /// Their positions among the placed points.
  Span<const Index> listed;
  Span<const Point> given;
  /// `no_index` for one that no cell holds.
  Span<const Index> homes;
};

/// Where snapping has brought two distinct points together, the one that moved farther gives way,
/// until none are. It first forgoes vertices and edges, and then the surface. One that came from
/// outside the mesh needs the surface, and steps aside on it.
void keep_apart(Device& device, const Snapper& snapper, const DoubtfulPoints& doubtful);

}  // namespace tetrefine::BACKEND
