#pragma once

// See the functions of these names in `Mesh`.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/claims.hpp"
#include "tetrefine/refine.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] RefineResult refine_uniformly(DeviceMesh& mesh, Claims& claims, int levels,
                                            const RefineOptions& options);

[[nodiscard]] RefineResult refine_marked(DeviceMesh& mesh, Claims& claims, const MatrixView& marks,
                                         const RefineOptions& options);

[[nodiscard]] RefineResult refine_to_size(DeviceMesh& mesh, Claims& claims,
                                          const SizeTarget& target, const RefineOptions& options);

}  // namespace tetrefine::BACKEND
