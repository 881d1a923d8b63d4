#pragma once

// Where no exact shape is known, a facet becomes a second-order face. The quadrics at the ends of
// an edge give it one node for both sides, so the surface has no seam however much they disagree.

#include "kernels/surface/facet_graph.hpp"

namespace tetrefine::BACKEND {

/// Sets the bends of a first-order reference, whose arcs have been found, and fits those to them.
void estimate_bends(Device& device, Reference& reference, Span<const Joint> joints);

}  // namespace tetrefine::BACKEND
