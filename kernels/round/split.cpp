#include "kernels/round/split.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

Buffer<Simplex> supports_of(Device& device, Span<const Split> splits, Span<const Index> chosen) {
  return tabulate<Simplex>(device, "supports", chosen.size(),
                           [=] DEVICE(Index i) { return splits[chosen[i]].support; });
}

Buckets build_buckets(Device& device, const MeshView& mesh, Span<const Split> splits) {
  const auto offsets = lay_out<Word>(device, "bucket sizes", splits.size(),
                                     [=] DEVICE(Index i) { return splits[i].bucket_size; });
  Buckets buckets{{device, splits.size()}, {device, offsets.total}};
  const Span<const Word> starts = offsets.starts.view();
  const Span<BucketRange> ranges = buckets.ranges.span();
  const Span<Index> cells = buckets.cells.span();
  // The pairs are born in order of bucket, so they need no sorting.
  for_each(device, "list cells", splits.size(), [=] DEVICE(Index i) {
    const Split split = splits[i];
    Word next = starts[i];
    ranges[i] = {next, split.bucket_size, 0, 0};
    if (split.bucket_size == 1) cells[next] = split.cell;
    if (split.bucket_size <= 1) return;
    visit_cells_on(mesh, split.cell, split.support, [&](Index index, const Cell& /*cell*/) {
      cells[next++] = index;
      return true;
    });
  });
  return buckets;
}

}  // namespace tetrefine::BACKEND
