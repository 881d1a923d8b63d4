#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// Puts the points' vertices into the group of stored points with this name, which is made if need
/// be. If this throws, nothing changes.
void add_to_point_group(DeviceMesh& mesh, Span<const PointReceipt> receipts,
                        const std::string& name);

}  // namespace tetrefine::BACKEND
