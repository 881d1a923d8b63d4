#pragma once

// The periods of a mesh, as callers give them and get them back.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// One that the mesh has already, either way round, is not added again. A file may link less than
/// its periods bring together, so of one `from_file` only the given pairs must match.
/// @throws InvalidInput, naming a place, unless the sides that it brings together match.
void add_period(DeviceMesh& mesh, Period period, bool from_file = false);

/// With their pairs.
[[nodiscard]] std::vector<Period> list_periods(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
