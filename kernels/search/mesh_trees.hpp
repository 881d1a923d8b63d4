#pragma once

// Trees over a mesh's cells, and over the faces of its surfaces.

#include "kernels/geometry/projection.hpp"
#include "kernels/search/box_tree.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {

/// The faces of the surfaces, each seen from one side.
[[nodiscard]] Buffer<HalfFace> list_surface_faces(Device& device, const MeshView& mesh);

/// It has slabs if many faces are thin.
[[nodiscard]] BoxTree build_surface_tree(Device& device, const MeshView& mesh);

[[nodiscard]] BoxTree build_cell_tree(Device& device, const MeshView& mesh, Buffer<Index> cells);
void add_slabs_to_cell_tree(Device& device, const MeshView& mesh, BoxTree& tree);

}  // namespace tetrefine::BACKEND
