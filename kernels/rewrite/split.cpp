#include "kernels/rewrite/split.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

Buffer<Simplex> supports_of(Device& device, Span<const Split> splits, Span<const Index> chosen) {
  return tabulate<Simplex>(device, "supports", chosen.size(),
                           [=] DEVICE(Index i) { return splits[chosen[i]].support; });
}

Buckets build_buckets(Device& device, const MeshView& mesh, Span<const Split> splits) {
  BucketLayout layout(device, splits.size(), [=] DEVICE(Index i) { return splits[i].bucket_size; });
  const BucketLayout::Writer buckets = layout.writer();
  for_each(device, "list cells", splits.size(), [=] DEVICE(Index i) {
    const Split split = splits[i];
    Index* cells = buckets.cells_of(i);
    buckets.set(i, split.bucket_size, 0);
    if (split.bucket_size == 1) *cells = split.cell;
    if (split.bucket_size <= 1) return;
    visit_cells_on(mesh, split.cell, split.support, [&](Index index, const Cell& /*cell*/) {
      *cells++ = index;
      return true;
    });
  });
  return layout.take();
}

}  // namespace tetrefine::BACKEND
