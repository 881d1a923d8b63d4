#pragma once

#include <optional>

#include "kernels/geometry/box.hpp"

namespace tetrefine::BACKEND {

/// The distances that snapping goes by. `cell_size` is the longest edge of a point's input cell.
class Tolerances {
 public:
  Tolerances(const Box& bounds, double coordinate_epsilon, std::optional<double> snap_distance)
      : given_(snap_distance.value_or(-1)) {
    const double largest =
        std::max(largest_coordinate(bounds.low), largest_coordinate(bounds.high));
    rounding_ = 4 * 0x1p-52 * largest;
    // A surface triangle hardly wider than rounding tilts so far that it cannot be split again.
    floor_ = std::max(64 * rounding_, coordinate_epsilon * largest);
    ceiling_ = snap(length(bounds.extent()));
  }

  /// How far arithmetic on the coordinates can miss.
  [[nodiscard]] HOST_DEVICE double rounding() const { return rounding_; }

  /// The snap distance.
  [[nodiscard]] HOST_DEVICE double snap(double cell_size) const {
    return std::max(floor_, given_ < 0 ? 1e-6 * cell_size : given_);
  }

  /// No point's snap distance is larger.
  [[nodiscard]] HOST_DEVICE double largest_snap() const { return ceiling_; }

  /// How far a point may be from an edge or face that it splits. It falls short of the snap
  /// distance by more than rounding, so a point that was too far from a surface or from its edges
  /// to be moved onto them can never split them, which would bend them.
  [[nodiscard]] DEVICE double reach(double cell_size) const {
    return snap(cell_size) - 2 * rounding_;
  }

 private:
  double given_;
  double rounding_ = 0;
  double floor_ = 0;
  double ceiling_ = 0;
};

}  // namespace tetrefine::BACKEND
