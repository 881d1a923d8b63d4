#include "kernels/mesh/vertex_rows.hpp"

#include <cmath>
#include <limits>

#include "kernels/device/for_each.hpp"

namespace tetrefine::BACKEND {

void interpolate(Device& device, RowsView rows, Span<const double> from, size_t width,
                 Span<double> to, Span<const Index> slots) {
  for_each(device, "interpolate", rows.size(), [=] DEVICE(Index row) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    const size_t slot = slots.empty() ? row : slots[row];
    for (size_t k = 0; k < width; ++k) {
      double sum = 0;
      double common = nan;
      double least = std::numeric_limits<double>::infinity();
      bool is_first = true;
      bool is_constant = true;
      rows.for_each_entry(row, [&](size_t source, double weight) {
        const double value = from[source * width + k];
        sum += weight * value;
        is_constant = is_constant && (is_first || value == common);
        common = value;
        least = std::min(least, value);
        is_first = false;
      });
      // Quadratic weights can overshoot, which must not make a size or a density negative.
      if (least > 0 && sum <= 0) sum = least;
      // Smoothing would spread a missing value ever further.
      if (!slots.empty() && !(fabs(sum) < std::numeric_limits<double>::infinity())) continue;
      // A constant must stay that constant, and NaN has a different sign on each back end.
      to[slot * width + k] = is_constant ? common : sum == sum ? sum : nan;
    }
  });
}

void interpolate(Device& device, RowsView rows, Span<const std::int64_t> from, size_t width,
                 Span<std::int64_t> to) {
  for_each(device, "interpolate", rows.size(), [=] DEVICE(Index row) {
    // Ties go to the lower value, which does not depend on the numbering.
    const auto is_lower = [&](size_t a, size_t b) {
      size_t k = 0;
      while (k + 1 < width && from[a * width + k] == from[b * width + k]) ++k;
      return from[a * width + k] < from[b * width + k];
    };
    size_t best = rows.sources[row * rows.width];
    double heaviest = 0;
    rows.for_each_entry(row, [&](size_t source, double weight) {
      if (weight > heaviest || (weight == heaviest && is_lower(source, best))) {
        best = source;
        heaviest = weight;
      }
    });
    for (size_t k = 0; k < width; ++k) {
      to[row * width + k] = best == no_index ? 0 : from[best * width + k];
    }
  });
}

}  // namespace tetrefine::BACKEND
