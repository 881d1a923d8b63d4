#pragma once

#include "kernels/delaunay/cloud.hpp"

namespace tetrefine::BACKEND {

/// A large cavity scatters the slots that hints name. This gives each finished point among those
/// that have `entered` a cell at its vertex, and a candidate the hint of a neighbour on the curve,
/// if that is nearer than its walk has come.
void renew_hints(Device& device, const MeshView& mesh, const CloudPoints& points,
                 Span<const Index> entered, Span<const Index> candidates);

}  // namespace tetrefine::BACKEND
