#pragma once

// An *ear* is a cell with three edges from one corner on a smooth surface, or two on a smooth
// ridge. Once they bend, its Jacobian vanishes at that corner. Splitting an edge across parts them.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// For each cell of a curved mesh, which of its edges is to be split, or `no_ear`.
[[nodiscard]] Buffer<Byte> find_ears(DeviceMesh& mesh);
inline constexpr Byte no_ear = 6;

[[nodiscard]] Buffer<Simplex> list_edges_across_ears(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
