#pragma once

// See the functions of these names in `Mesh`.

#include <string>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] Buffer<Byte> mark_where(DeviceMesh& mesh, const std::string& condition);
[[nodiscard]] Buffer<Byte> mark_top(DeviceMesh& mesh, const std::string& value, double fraction);
[[nodiscard]] Buffer<Byte> mark_bulk(DeviceMesh& mesh, const std::string& value, double fraction);

}  // namespace tetrefine::BACKEND
