#pragma once

// Finds the shapes that facets are samples of, and joins those of one shape into patches.

#include "kernels/surface/facet_graph.hpp"

namespace tetrefine::BACKEND {

/// Cosines of the angles at which surfaces and ridges still count as smooth.
struct Smoothness {
  /// If not, only what is flat or given does.
  bool is_curved;
  double estimated;
  /// Where the shape is known exactly.
  double exact;
};

/// Sets all the shapes that are unknown, and then the patches and their ridge sides.
void find_shapes(Device& device, Reference& reference, Span<const Joint> joints,
                 const Smoothness& smoothness);

}  // namespace tetrefine::BACKEND
