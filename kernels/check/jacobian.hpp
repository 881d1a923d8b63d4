#pragma once

#include "kernels/topology/adjacency.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// The second-order cells whose Jacobian is negative somewhere, by more than rounding explains. It
/// may touch 0, as it does by design at the tip of a quarter-point element.
[[nodiscard]] std::optional<Defect> find_tangled(Device& device, const MeshView& mesh,
                                                 double coordinate_epsilon);

}  // namespace tetrefine::BACKEND
