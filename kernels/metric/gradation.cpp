#include "kernels/metric/gradation.hpp"

#include "kernels/expression/elementary.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A metric as its vertex allows it to be at the other end of an edge.
DEVICE Tensor grown(const Tensor& metric, const Point& edge, double growth) {
  const double factor = 1 + growth * sqrt(dot(edge, metric * edge));
  return (1 / (factor * factor)) * metric;
}

}  // namespace

void grade(DeviceMesh& mesh, const Partition& neighbours, double gradation, Span<Tensor> metrics) {
  Device& device = mesh.device;
  const Span<const Point> points = mesh.points.view();
  const Span<const Index> offsets = neighbours.offsets.view();
  const Span<const Index> ends = neighbours.items.view();
  Buffer<Byte> flags = all_ones<Byte>(device, metrics.size());
  const Span<Byte> is_due = flags.span();
  // Each turn reads only what the last one left, so the order of the threads does not matter.
  while (true) {
    const Buffer<Index> listed = flagged_positions(device, is_due);
    if (listed.empty()) return;
    flags.fill_bytes(0);
    const Span<const Index> due = listed.view();
    const auto limit = [=] DEVICE(Index k) -> Tensor {
      // Smaller changes would creep on through the whole mesh.
      constexpr double noticeable = 1.02;
      const double growth = elementary::log(gradation);
      const Index vertex = due[k];
      Tensor own = metrics[vertex];
      for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
        const Tensor allowed = grown(metrics[ends[i]], points[ends[i]] - points[vertex], growth);
        if (!is_coarser(allowed, noticeable * own)) own = intersection(own, allowed);
      }
      // This also ends the turns where rounding or overflow has spoilt a tensor.
      if (!(Frame::of(own).density() > Frame::of(metrics[vertex]).density()))
        return metrics[vertex];
      for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i)
        atomic_store(is_due[ends[i]], 1);
      return own;
    };
    scatter(device, tabulate<Tensor>(device, "grade", due.size(), limit).view(), due, metrics);
  }
}

}  // namespace tetrefine::BACKEND
