#pragma once

// Values as weighted sums of the values on some vertices.

#include "kernels/device/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

struct RowsView {
  size_t width;
  Span<const Index> sources;
  Span<const double> weights;

  [[nodiscard]] size_t size() const { return sources.size() / width; }

  /// Calls `visit(source, weight)` for the entries of a row that count.
  template <class Visit>
  DEVICE void for_each_entry(Index row, Visit visit) const {
    for (size_t i = row * width; i < (row + 1) * width; ++i) {
      const double weight = weights.empty() ? 1 / static_cast<double>(width) : weights[i];
      if (sources[i] != no_index && weight != 0) visit(size_t{sources[i]}, weight);
    }
  }
};

/// How some vertices derive from others: `width` sources each, padded with `no_index`.
struct VertexRows {
  Index width = 1;
  Buffer<Index> sources;
  /// One for each source. Empty if the sources of a row count equally.
  Buffer<double> weights;

  [[nodiscard]] size_t size() const { return sources.size() / width; }
  [[nodiscard]] RowsView view() const { return {width, sources.view(), weights.view()}; }
};

/// Writes the `width` sums of each row to its entry of `slots`, or with no slots one after another.
/// An empty row gives NaN, but a slot keeps its value rather than take one that is not finite.
void interpolate(Device& device, RowsView rows, Span<const double> from, size_t width,
                 Span<double> to, Span<const Index> slots = {});

/// Integers come from the heaviest source. An empty row gives 0.
void interpolate(Device& device, RowsView rows, Span<const std::int64_t> from, size_t width,
                 Span<std::int64_t> to);

}  // namespace tetrefine::BACKEND
