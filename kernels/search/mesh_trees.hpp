#pragma once

// Trees over a mesh's cells, and over the faces of its surfaces.

#include "kernels/geometry/projection.hpp"
#include "kernels/mesh/mesh_view.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {

/// The faces of the surfaces, each seen from one side.
[[nodiscard]] Buffer<HalfFace> list_surface_faces(Device& device, const MeshView& mesh);

/// It has slabs if many faces are thin.
[[nodiscard]] BoxTree build_surface_tree(Device& device, const MeshView& mesh);

[[nodiscard]] BoxTree build_cell_tree(Device& device, const MeshView& mesh, Buffer<Index> cells);
void add_slabs_to_cell_tree(Device& device, const MeshView& mesh, BoxTree& tree);

/// With no limit, thousands of faces can be about equally near, as round the tip of a cone. A point
/// that far away only reports its distance, so it need not try them all.
DEVICE inline Nearest nearest_surface(const MeshView& mesh, const BoxTreeView& surfaces,
                                      const Point& point, double limit) {
  const auto squared_distance_of = [&](HalfFace face) {
    const Point offset = offset_to_triangle(mesh.triangle(mesh.vertices_of(face)), point);
    return dot(offset, offset);
  };
  return surfaces.nearest(point, limit * limit, squared_distance_of,
                          limit == infinity ? 1024 : no_index);
}

}  // namespace tetrefine::BACKEND
