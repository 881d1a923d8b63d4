#pragma once

#include <optional>

#include "kernels/geometry/box.hpp"

namespace tetrefine::BACKEND {

/// The distances that snapping goes by.
class Tolerances {
 public:
  /// `least_step` is the gap between two subnormal numbers, at the scale of `bounds`.
  Tolerances(const Box& bounds, double least_step, double coordinate_epsilon,
             std::optional<double> snap_distance)
      : is_given_(snap_distance.has_value()) {
    const double largest =
        std::max(largest_coordinate(bounds.low), largest_coordinate(bounds.high));
    rounding_ = 4 * 0x1p-52 * largest;
    nudge_ = std::max(least_step, std::ldexp(0x1p-51, std::ilogb(largest)));
    // A surface triangle hardly wider than rounding tilts so far that it cannot be split again.
    floor_ = std::max(64 * rounding_, 256 * least_step);
    least_snap_ = std::max(floor_, snap_distance.value_or(coordinate_epsilon * largest));
    largest_snap_ = snap(length(bounds.extent()));
  }

  /// Whether the caller chose the snap distance.
  [[nodiscard]] bool is_given() const { return is_given_; }

  /// How far arithmetic on the coordinates can miss.
  [[nodiscard]] HOST_DEVICE double rounding() const { return rounding_; }

  /// Two units in the last place of the largest coordinate.
  [[nodiscard]] HOST_DEVICE double nudge() const { return nudge_; }

  /// No snap distance is smaller, and places this near to each other are one.
  [[nodiscard]] HOST_DEVICE double floor() const { return floor_; }

  /// The snap distance in an input cell whose longest edge is `cell_size`.
  [[nodiscard]] HOST_DEVICE double snap(double cell_size) const {
    return is_given_ ? least_snap_ : std::max(least_snap_, 1e-6 * cell_size);
  }

  /// No point's snap distance is larger.
  [[nodiscard]] HOST_DEVICE double largest_snap() const { return largest_snap_; }

  /// How near two given points must be to become one.
  [[nodiscard]] HOST_DEVICE double merge_distance() const {
    return is_given_ ? least_snap_ : floor_;
  }

  /// How far a point may be from an edge or face that it splits. It falls short of the snap
  /// distance by more than rounding, so a point that was too far from a surface or from its edges
  /// to be moved onto them can never split them, which would bend them.
  [[nodiscard]] DEVICE double reach(double snap_distance) const {
    return snap_distance - 2 * rounding_;
  }

 private:
  bool is_given_;
  double rounding_ = 0;
  double nudge_ = 0;
  double floor_ = 0;
  double least_snap_ = 0;
  double largest_snap_ = 0;
};

}  // namespace tetrefine::BACKEND
