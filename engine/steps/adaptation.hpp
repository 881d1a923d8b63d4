#pragma once

#include "engine/part.hpp"
#include "engine/steps/step.hpp"
#include "tetrefine/adapt.hpp"

namespace tetrefine::BACKEND {

/// See `Mesh::adapt`.
[[nodiscard]] AdaptResult adapt(DeviceMesh& mesh, Claims& claims, const AdaptTarget& target,
                                const AdaptOptions& options);

[[nodiscard]] detail::Assessment assess(DeviceMesh& mesh, const AdaptTarget& target);

/// Only adds to the pass's `new_sources`.
void find_size_sources(DeviceMesh& mesh, const AdaptTarget& target, const Pins& pins);

}  // namespace tetrefine::BACKEND
