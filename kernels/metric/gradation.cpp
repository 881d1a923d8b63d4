#include "kernels/metric/gradation.hpp"

#include "kernels/expression/elementary.hpp"
#include "kernels/mesh/part.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A metric as its vertex allows it to be at the other end of an edge.
DEVICE Tensor grown(const Tensor& metric, const Point& edge, double growth) {
  const double factor = 1 + growth * sqrt(dot(edge, metric * edge));
  return (1 / (factor * factor)) * metric;
}

void grade_within(DeviceMesh& mesh, const Partition& neighbours, double gradation,
                  Span<Tensor> metrics) {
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

struct RankedMetric {
  double density;
  Tensor metric;
};

/// Gives the copies of each shared vertex their finest metric. Returns whether any has become
/// finer.
bool take_finest(DeviceMesh& mesh, Span<Tensor> metrics) {
  Buffer<RankedMetric> ranked =
      tabulate<RankedMetric>(mesh.device, "grade", metrics.size(), [=] DEVICE(Index i) {
        return RankedMetric{Frame::of(metrics[i]).density(), metrics[i]};
      });
  combine_shared(mesh, ranked.span(), detail::Combination::largest);
  const Span<const RankedMetric> finest = ranked.view();
  const Index changed = find_first(mesh.device, "grade", metrics.size(), [=] DEVICE(Index i) {
    const bool is_finer = finest[i].density > Frame::of(metrics[i]).density();
    metrics[i] = finest[i].metric;
    return is_finer;
  });
  return over_all_parts(mesh, changed == no_index ? 0 : 1) > 0;
}

}  // namespace

void grade(DeviceMesh& mesh, const Partition& neighbours, double gradation, Span<Tensor> metrics) {
  do {
    grade_within(mesh, neighbours, gradation, metrics);
  } while (mesh.is_in_step() && take_finest(mesh, metrics));
}

}  // namespace tetrefine::BACKEND
