#pragma once

// See the functions of these names in `Mesh` and `Context`.

#include "engine/backend.hpp"
#include "kernels/query/vertex_stars.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] MeshCheck check_mesh(DeviceMesh& mesh);

[[nodiscard]] Buffer<std::int32_t> regions_of_cells(DeviceMesh& mesh);

[[nodiscard]] SurfaceFaces surface_faces(DeviceMesh& mesh);

/// How far outside a point may be.
enum class Reach { snap, any };
[[nodiscard]] PointLocations locate(DeviceMesh& mesh, const MatrixView& points,
                                    std::optional<double> snap_distance, Reach reach);

[[nodiscard]] Matrix sample(DeviceMesh& mesh, const PointLocations& points, Domain domain,
                            const MatrixView& values);

enum class Gathering { sum, mean };

[[nodiscard]] Matrix gather_at_vertices(DeviceMesh& mesh, const Partition& stars, Gathering total,
                                        const MatrixView& cell_values,
                                        const MatrixView& cell_weights);

[[nodiscard]] KeyStatistics statistics_by_key(Device& device, const MatrixView& keys,
                                              const MatrixView& values);

[[nodiscard]] std::map<std::int32_t, double> region_volumes(DeviceMesh& mesh);

[[nodiscard]] std::vector<WallCells> wall_cells(DeviceMesh& mesh);

[[nodiscard]] SurfaceFit surface_fit(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
