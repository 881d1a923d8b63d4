#pragma once

// The curves that ridge edges and stored lines are samples of, and the corners between them.

#include "kernels/surface/shapes.hpp"

namespace tetrefine::BACKEND {

struct Ridges {
  Buffer<Arc> arcs;
  /// For each vertex, `landing::corner` or `landing::done`.
  Buffer<Index> landings;
};

/// The patches must have been found.
[[nodiscard]] Ridges find_ridges(DeviceMesh& mesh, const ConstraintsView& constraints,
                                 const FacetGraph& graph, const Smoothness& smoothness);

}  // namespace tetrefine::BACKEND
