#pragma once

// Places round which the size must be lower than the target asks, for good cells to fit there.

#include "kernels/constraints/constraints_view.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/metric/metric_view.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {

struct SizeSource {
  Point position;
  double size;
  /// The size holds up to this distance.
  double radius = 0;

  /// Whether the size rises so fast to that at another point, that a cell round this one could meet
  /// it at all its corners.
  [[nodiscard]] DEVICE bool is_too_steep_towards(const Point& point, double its_size) const {
    return its_size > 1.5 * size + 1.2 * distance(position, point);
  }
};

struct SizeSourcesView {
  Span<const SizeSource> sources;
  BoxTreeView tree;
  double least = 0;
  /// How fast the size grows away from a source.
  double slope = 0;

  /// The size at a point, where the target asks for `size`.
  [[nodiscard]] DEVICE double lower(const Point& point, double size) const {
    if (sources.empty()) return size;
    const auto squared = [&](Index i) {
      const double whole = squared_distance(sources[i].position, point);
      if (sources[i].radius == 0) return whole;
      const double beyond = std::max(0.0, sqrt(whole) - sources[i].radius);
      return beyond * beyond;
    };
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

  /// Returns whether there were any.
  bool add(const Buffer<SizeSource>& added);
  /// For sizes that are then multiplied by `stretch`.
  [[nodiscard]] SizeSourcesView view(double stretch) const {
    // Cells stay good up to about this slope.
    return {sources_.view(), tree_.view, least_, 0.7 / stretch};
  }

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

/// The elements of a curved mesh's lining at which edges of the metric's length would leave a gap
/// over the tolerance.
[[nodiscard]] Buffer<SizeSource> find_tight_bends(DeviceMesh& mesh, const MetricView& metric,
                                                  double least);

/// The vertices from which a size rises too steeply along an edge, with their sizes before
/// `stretch`.
[[nodiscard]] Buffer<SizeSource> find_steep_places(Device& device, const MetricView& metric,
                                                   double stretch);

}  // namespace tetrefine::BACKEND
