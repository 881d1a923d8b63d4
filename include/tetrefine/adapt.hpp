#pragma once

// Adaptation to a size or a metric. A metric is a symmetric, positive definite tensor M at each
// place, in which an edge e is to have the length sqrt(e' M e) = 1. A size h is the metric I / h^2.
// Six components are in VTK's order: xx, yy, zz, xy, yz, xz.

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "tetrefine/remesh.hpp"

namespace tetrefine {

/// Bounds on the lengths that a size or a metric asks for, in any direction.
struct SizeBounds {
  std::optional<double> min_size;
  std::optional<double> max_size;
  /// The factor, over 1, by which they may grow from one cell to the next.
  std::optional<double> gradation;
};

/// Of all the parts that are given, the finest counts in each direction. With none, the mesh keeps
/// its own local size.
struct AdaptTarget {
  /// Here a size is the length aimed at, not a limit. `max_volume` stays a limit.
  SizeTarget size;
  /// The name of a point field with 1 (a size), 6 or 9 components, or six expressions joined by
  /// `;`.
  std::optional<std::string> metric;
  /// The same as such a field, with one row a vertex.
  MatrixView vertex_metrics;
  SizeBounds bounds;
};

struct AdaptOptions {
  /// If the target needs more cells, all its lengths are stretched by one factor.
  std::optional<std::size_t> max_cells;
  /// Fills in `AdaptResult::metrics` and `qualities`.
  bool record_metric = false;
  /// Pinned cells, and surface edges between pinned vertices, are not split either.
  Pins pins;
  StepOptions step;
};

/// How well a mesh fits a metric. An edge's length is the logarithmic mean of its lengths in its
/// ends' metrics. A cell's quality is its mean ratio in the metric of its densest corner.
struct MetricFit {
  /// Bin `k` ends at the length 2^((k - 3) / 2). The first begins at 0, and the last has no end.
  using Histogram = std::array<std::size_t, 8>;

  Summary length;
  Summary quality;
  Histogram length_histogram{};

  /// The share of the edges whose length is within a factor of sqrt(2) of 1.
  [[nodiscard]] double unit_edges() const {
    return static_cast<double>(length_histogram[3] + length_histogram[4]) /
           static_cast<double>(length.count == 0 ? 1 : length.count);
  }

  friend bool operator==(const MetricFit&, const MetricFit&) = default;
};

struct AdaptResult : StepResult {
  /// To the target with its bounds, lowered round small features and stretched for `max_cells`.
  MetricFit fit;
  std::size_t sweeps = 0;
  bool reached_max_cells = false;
  /// With `record_metric`: that metric at each vertex, as six doubles, and each cell's quality in
  /// it.
  Matrix metrics;
  Array<double> qualities;
};

struct ErrorMetricOptions {
  /// About how many the adapted mesh is to have. By default, as many as now.
  std::optional<double> vertices;
  /// Forbids stretching.
  bool isotropic = false;
  /// The default gradation is 2.
  SizeBounds bounds;
};

}  // namespace tetrefine
