#pragma once

#include "engine/steps/step.hpp"
#include "tetrefine/curve.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] StepResult cut(DeviceMesh& mesh, Claims& claims, const std::string& expression,
                             const CutOptions& options);

}  // namespace tetrefine::BACKEND
