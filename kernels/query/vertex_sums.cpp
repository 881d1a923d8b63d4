#include "kernels/query/vertex_sums.hpp"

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

Buffer<double> total_at_vertices(Device& device, const Partition& stars, Gathering total,
                                 Span<const double> values, size_t width,
                                 Span<const double> weights) {
  const Span<const Index> cells = stars.items.view();
  const Span<const Index> offsets = stars.offsets.view();
  Buffer<double> result(device, (offsets.size() - 1) * width);
  const Span<double> totals = result.span();
  for_each<Word>(device, "sum at vertices", totals.size(), [=] DEVICE(Word entry) {
    const size_t vertex = entry / width;
    double sum = 0;
    double all_weight = 0;
    for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
      const double weight = weights.empty() ? 1 : weights[cells[i]];
      if (weight != 0) sum += weight * values[cells[i] * width + entry % width];
      all_weight += weight;
    }
    totals[entry] = total == Gathering::sum ? sum : all_weight == 0 ? 0 : sum / all_weight;
  });
  return result;
}

}  // namespace tetrefine::BACKEND
