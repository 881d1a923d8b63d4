#pragma once

// A mesh may hold vertices that no cell has, as Gmsh writes a point that was not embedded. A given
// point that falls on one brings that vertex into the mesh, rather than a twin of it.

#include "kernels/operations/insert/candidates.hpp"

namespace tetrefine::BACKEND {

/// For each given point, the `unused` vertex that it falls on, or `no_index`. Empty if none does.
/// A vertex goes to its nearest point, and to those that are sure to merge with that.
[[nodiscard]] Buffer<Index> match_unused(DeviceMesh& mesh, Buffer<Index> unused,
                                         Span<const Point> given, PlacedPoints& placed);

/// Gives each winner the unused vertex that it falls on, and numbers the others without gaps.
/// `added` comes with a new vertex for every winner.
void adopt_unused(DeviceMesh& mesh, PlacedPoints& placed, Span<const Index> chosen,
                  Span<const Index> winners, NewVertices& added);

}  // namespace tetrefine::BACKEND
