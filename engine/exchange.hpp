#pragma once

// Between `MeshData` and the mesh on the device.

#include <functional>
#include <string>

#include "kernels/mesh/adjacency.hpp"
#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Uploads, orients, links and validates the mesh.
[[nodiscard]] DeviceMesh upload_mesh(Device& device, const MeshData& data);

/// The part of the data that stays on the host: names, numbers and point elements.
[[nodiscard]] MeshData host_part_of(const MeshData& data);

/// The whole mesh again.
[[nodiscard]] MeshData download_mesh(DeviceMesh& mesh, MeshData host_part);

/// Throws `InvalidInput`, with `name_of(i)`, for the first point that the predicates cannot take.
void check_coordinates(Device& device, Span<const Point> points,
                       const std::function<std::string(Index)>& name_of);

/// Throws the defect as `InvalidMesh`, with the numbers that `data` gives the cells.
[[noreturn]] void refuse(const Defect& defect, const MeshData& data);

}  // namespace tetrefine::BACKEND
