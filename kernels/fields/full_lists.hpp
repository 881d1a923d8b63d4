#pragma once

#include <array>
#include <optional>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Lists of stored elements, by dimension, to swap with a mesh's own.
struct ListExchange {
  std::array<std::optional<StoredSimplices>, 3> lists;

  void apply(DeviceMesh& mesh);
};

/// Many programs list every face, edge or vertex, and such a list marks nothing. If the stored
/// triangles, lines or points are one, this drops those with no group or value of their own, except
/// the triangles on the boundary.
///
/// Call it before a step. It leaves alone a mesh that has changed, where a short list can be all
/// that coarsening has left. Returns what undoes it. If it throws, nothing has changed.
std::optional<ListExchange> thin_full_lists(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
