#include "kernels/query/boundary.hpp"

#include "kernels/mesh/gaps.hpp"

namespace tetrefine::BACKEND {

Buffer<HalfFace> list_boundary(Device& device, const MeshView& mesh) {
  return select(device, "boundary", 4 * mesh.cells.size(), [=] DEVICE(HalfFace face) {
    return mesh.across(face) == no_index && !is_gap(mesh.cells[cell_of(face)]);
  });
}

}  // namespace tetrefine::BACKEND
