#pragma once

// Places round which the size must be lower than the target asks, for good cells to fit there.

#include "kernels/constraints/constraints_view.hpp"
#include "kernels/metric/metric_view.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {

struct SizeSource {
  Point position;
  double size;
};

struct SizeSourcesView {
  /// How fast the size grows away from a source. Cells stay good up to about this.
  static constexpr double slope = 0.7;

  Span<const SizeSource> sources;
  BoxTreeView tree;
  double least = 0;

  /// The size at a point, where the target asks for `size`.
  [[nodiscard]] DEVICE double lower(const Point& point, double size) const {
    if (sources.empty()) return size;
    const auto squared = [&](Index i) { return squared_distance(sources[i].position, point); };
    double limit = 0;
    const auto consider = [&](Index i) {
      size = std::min(size, sources[i].size + slope * sqrt(squared(i)));
      // To ignore gains under a tenth spares searching all of a crowd from afar.
      const double reach = std::max(0.0, 0.9 * size - least) / slope;
      limit = reach * reach;
      return true;
    };
    consider(tree.nearest(point, infinity, squared).item);
    tree.search(point, limit, consider);
    return size;
  }
};

class SizeSources {
 public:
  explicit SizeSources(Device& device) : device_(device), sources_(device, 0) {}

  /// Adds some, and drops so many of the first.
  void change(const Buffer<SizeSource>& added, size_t dropped = 0);
  [[nodiscard]] SizeSourcesView view() const { return {sources_.view(), tree_.view, least_}; }

 private:
  Device& device_;
  Buffer<SizeSource> sources_;
  BoxTree tree_;
  double least_ = infinity;
};

/// The fixed vertices whose cells show another fixed vertex, a ridge or a surface so near that
/// cells of the metric's size would be poor. No source is finer than `least`.
[[nodiscard]] Buffer<SizeSource> find_small_features(Device& device,
                                                     const ConstraintsView& constraints,
                                                     const MetricView& metric, double least);

}  // namespace tetrefine::BACKEND
