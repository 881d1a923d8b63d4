#pragma once

// Between the caller's mesh and the mesh on the device.

#include <span>

#include "engine/part.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/mesh_arrays.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine::BACKEND {

struct WholeMesh {
  DeviceMesh mesh;
  /// What stays on the host: the numbers that were given, and the provenance.
  MeshData host_part;
};

/// These copy, orient, link and validate the mesh.
[[nodiscard]] WholeMesh upload_mesh(Device& device, const MeshData& data,
                                    const detail::Part* part = nullptr);
[[nodiscard]] WholeMesh mesh_from_arrays(Device& device, const MeshArrays& arrays);

void make_part(DeviceMesh& mesh, const detail::Part& part);
/// See the functions of these names in `PartBackend` and `ContextBackend`.
[[nodiscard]] std::unique_ptr<detail::Locator> make_locator(
    DeviceMesh& mesh, const std::vector<std::int64_t>& bodies);
[[nodiscard]] Matrix with_sums(Device& device, const MatrixView& values,
                               const detail::WeightedSums& sums, const MatrixView& terms);

/// For these the mesh must be settled.
[[nodiscard]] MeshData download_mesh(DeviceMesh& mesh, const MeshData& host_part);
/// The same in parts: all but `vertices` and `cells.nodes`, and then any rows of those.
[[nodiscard]] MeshData download_rest(DeviceMesh& mesh, const MeshData& host_part);
void download_vertices(const DeviceMesh& mesh, size_t first, std::span<Point> vertices);
void download_cell_nodes(const DeviceMesh& mesh, size_t first, std::span<Index> nodes);
[[nodiscard]] History download_history(const DeviceMesh& mesh);
[[nodiscard]] detail::HostLining download_lining(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
