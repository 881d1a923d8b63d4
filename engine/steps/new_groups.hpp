#pragma once

// The groups that steps make. One that has the name already gains the members.

#include <string>

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// Makes the vertices of the points stored points, in the group.
void add_to_point_group(DeviceMesh& mesh, Span<const PointReceipt> receipts,
                        const std::string& name);

/// Puts each cell into the group of its side, 0 or 1, and the faces between the sides into the
/// third.
void add_to_groups_of_cut(DeviceMesh& mesh, Span<const Byte> sides,
                          const std::array<std::string, 3>& names);

}  // namespace tetrefine::BACKEND
