#pragma once

// Surfaces where a function is 0. Results are offsets from the point that was asked about, so that
// a far origin costs no precision.

#include "kernels/geometry/tensor.hpp"

namespace tetrefine::BACKEND {

/// Where a point meets a surface.
struct Touch {
  /// From the point. It is not finite if the surface was not found.
  Point offset{};
  /// Of length 1.
  Point normal{};
  /// Whether the surface is known, rather than estimated from samples.
  bool is_exact = true;
};

/// The step onto the tangent planes of both, less a little, so that it is short if they are
/// parallel.
DEVICE inline Point step_onto_both(const Touch& a, const Touch& b, double damping) {
  const double diagonal = 1 + damping;
  const double cosine = dot(a.normal, b.normal);
  const double to_a = dot(a.offset, a.normal);
  const double to_b = dot(b.offset, b.normal);
  return (1 / (diagonal * diagonal - cosine * cosine)) *
         ((diagonal * to_a - cosine * to_b) * a.normal +
          (diagonal * to_b - cosine * to_a) * b.normal);
}

struct Level {
  double value;
  Point gradient;
};

/// Of `value_at(shift)`, at no shift.
template <class ValueAt>
DEVICE Level level_by_differences(ValueAt value_at, double step) {
  double values[7];
  NO_UNROLL
  for (int k = 0; k < 7; ++k) {
    const double shift = k % 2 == 0 ? step : -step;
    values[k] =
        value_at(Point{k / 2 == 0 ? shift : 0, k / 2 == 1 ? shift : 0, k / 2 == 2 ? shift : 0});
  }
  return {values[6], (0.5 / step) * Point{values[0] - values[1], values[2] - values[3],
                                          values[4] - values[5]}};
}

/// By Newton's steps along the gradient of `level_at(offset)`, until they are under `precision`.
template <class LevelAt>
DEVICE Touch descend(LevelAt level_at, double precision) {
  Touch touch;
  NO_UNROLL
  for (int steps = 0; steps < 16; ++steps) {
    const auto [value, gradient] = level_at(touch.offset);
    touch.normal = unit(gradient);
    if (value == 0) return touch;
    const double height = value / length(gradient);
    touch.offset = touch.offset - height * touch.normal;
    if (fabs(height) <= precision) return touch;
  }
  return {{infinity, 0, 0}};
}

/// slope . d + d' bend d = 0, where d is the offset from `origin`.
struct Quadric {
  Point origin{};
  Point slope{};
  Tensor bend{};
  /// Of the part that it was fitted to.
  double radius = 0;
  /// From 0 where the samples are rough, to 1 where they are smooth.
  double trust = 0;
  /// The mean of the facets' at the origin, for where it is not trusted.
  Point fan_normal{};
  /// Whether that is known instead, from an exact shape that the patch is tangent to.
  bool is_tangent = false;

  [[nodiscard]] DEVICE Level level_at(const Point& d) const {
    const Point bent = bend * d;
    return {dot(slope + bent, d), slope + 2 * bent};
  }
  [[nodiscard]] DEVICE Point normal_at(const Point& point) const {
    return unit(level_at(point - origin).gradient);
  }
  /// To first order. At the tip of a cone it is 0.
  [[nodiscard]] DEVICE double distance_to(const Point& point) const {
    const Level level = level_at(point - origin);
    return fabs(level.value) / std::max(length(level.gradient), 0.1 * length(slope));
  }
  [[nodiscard]] DEVICE bool has_tip_at(const Point& point) const {
    return length(level_at(point - origin).gradient) < 1e-3 * length(slope);
  }

  [[nodiscard]] DEVICE OUT_OF_LINE Touch touch(Point point) const {
    const Point start = point - origin;
    // The error after a step is about the square of its length.
    return descend([&](const Point& offset) { return level_at(start + offset); }, 0x1p-28 * radius);
  }
};

}  // namespace tetrefine::BACKEND
