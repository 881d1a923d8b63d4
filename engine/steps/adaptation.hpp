#pragma once

#include "engine/steps/step.hpp"
#include "tetrefine/adapt.hpp"

namespace tetrefine::BACKEND {

/// See `Mesh::adapt`.
[[nodiscard]] AdaptResult adapt(DeviceMesh& mesh, Claims& claims, const AdaptTarget& target,
                                const AdaptOptions& options);

}  // namespace tetrefine::BACKEND
