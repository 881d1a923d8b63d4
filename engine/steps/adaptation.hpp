#pragma once

#include "engine/part.hpp"
#include "engine/steps/step.hpp"
#include "tetrefine/adapt.hpp"

namespace tetrefine::BACKEND {

/// See `Mesh::adapt`.
[[nodiscard]] AdaptResult adapt(DeviceMesh& mesh, Claims& claims, const AdaptTarget& target,
                                const AdaptOptions& options);

[[nodiscard]] detail::Assessment assess(DeviceMesh& mesh, const AdaptTarget& target);

}  // namespace tetrefine::BACKEND
