#include "kernels/query/vertex_stars.hpp"

#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

Partition cells_by_vertex(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  const Index each = view.nodes_per_cell();
  const size_t pairs = each * view.cells.size();
  if (pairs >= no_index) {
    throw TooLarge("sums at vertices take 429 million second-order cells at most", 0);
  }
  Buffer<Index> keys = tabulate<Index>(mesh.device, "list corners", pairs, [=] DEVICE(Index i) {
    return view.node_of(i / each, static_cast<int>(i % each));
  });
  Partition stars = partition_by_key(mesh.device, std::move(keys), view.points.size());
  const Span<Index> items = stars.items.span();
  for_each(mesh.device, "list corners", pairs, [=] DEVICE(Index i) { items[i] /= each; });
  return stars;
}

}  // namespace tetrefine::BACKEND
