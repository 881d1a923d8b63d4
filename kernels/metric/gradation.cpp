#include "kernels/metric/gradation.hpp"

#include "kernels/device/words.hpp"
#include "kernels/expression/elementary.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

SizeRange range_of(DeviceMesh& mesh, const SizeBounds& bounds) {
  const auto check = [](std::optional<double> value, double floor, const std::string& name) {
    if (!value || (*value > floor && *value < infinity)) return;
    throw InvalidInput(
        {"", name, " is " + in_words(*value) + ", but must be finite and over " + in_words(floor)});
  };
  check(bounds.min_size, 0, "min_size");
  check(bounds.max_size, 0, "max_size");
  check(bounds.gradation, 1, "gradation");
  const SizeRange asked{bounds.min_size.value_or(0), bounds.max_size.value_or(infinity)};
  if (asked.least > asked.most) {
    throw InvalidInput(
        {"", "min_size",
         " is " + in_words(asked.least) + ", but the largest size is " + in_words(asked.most)});
  }
  const double widest = 2 * length(bounding_box(mesh).extent());
  return {std::min(asked.least, widest), std::min(asked.most, widest)};
}

void grade(DeviceMesh& mesh, const Partition& neighbours, double gradation,
           Buffer<Tensor>& metrics) {
  Device& device = mesh.device;
  const Span<const Point> points = mesh.points.view();
  const Span<const Index> offsets = neighbours.offsets.view();
  const Span<const Index> ends = neighbours.items.view();
  const double growth = tabulate<double>(device, "grade", 1, [=] DEVICE(Index /*only*/) {
                          return elementary::log(gradation);
                        }).read(0);
  // Each turn reads only what the last one left, so the order of the threads does not matter.
  Buffer<Byte> changed = all_ones<Byte>(device, metrics.size());
  for (bool goes_on = true; goes_on;) {
    Buffer<Tensor> finer(device, metrics.size());
    Buffer<Byte> changing(device, metrics.size());
    const Span<const Tensor> from = metrics.view();
    const Span<const Byte> has_changed = changed.view();
    const Span<Tensor> to = finer.span();
    const Span<Byte> changes = changing.span();
    const auto limit = [=] DEVICE(Index vertex) -> bool {
      // Smaller changes would creep on through the whole mesh.
      constexpr double noticeable = 1.02;
      Tensor own = from[vertex];
      bool is_changed = false;
      for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
        if (has_changed[ends[i]] == 0) continue;
        const Point edge = points[ends[i]] - points[vertex];
        const Tensor other = from[ends[i]];
        const double factor = 1 + growth * sqrt(dot(edge, other * edge));
        const Tensor grown = (1 / (factor * factor)) * other;
        if (is_coarser(grown, noticeable * own)) continue;
        own = intersection(own, grown);
        is_changed = true;
      }
      to[vertex] = own;
      changes[vertex] = is_changed ? 1 : 0;
      return is_changed;
    };
    goes_on = find_first(device, "grade", metrics.size(), limit) != no_index;
    metrics = std::move(finer);
    changed = std::move(changing);
  }
}

}  // namespace tetrefine::BACKEND
