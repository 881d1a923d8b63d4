#include "kernels/check/jacobian.hpp"

#include "kernels/check/jacobian_bounds.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

std::optional<Defect> find_tangled(Device& device, const MeshView& mesh,
                                   double coordinate_epsilon) {
  if (mesh.edge_nodes.empty()) return std::nullopt;
  const Buffer<Index> tangled = select(device, "jacobians", mesh.cells.size(), [=] DEVICE(Index i) {
    return is_tangled(mesh, i, coordinate_epsilon);
  });
  if (tangled.empty()) return std::nullopt;
  return Defect{Defect::Kind::tangled, tangled.to_host(), {}};
}

}  // namespace tetrefine::BACKEND
