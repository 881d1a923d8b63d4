#pragma once

// When two things count as at one place, and how they are searched for.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {

/// Distances along each axis. They differ, since floats on a map grid are coarse in x and y only.
class Nearness {
 public:
  Nearness(const Box& bounds, double coordinate_epsilon)
      : reach_(box_of(absolute(bounds.low), absolute(bounds.high)).high),
        epsilon_(coordinate_epsilon) {}

  /// How far apart rounding can have put two copies of a point.
  [[nodiscard]] DEVICE Point rounding(const Point& point) const {
    const double least = 16 * 0x1p-52 * largest_coordinate(reach_);
    const double own = largest_coordinate(point);
    const auto along = [&](double reach) { return least + 2 * epsilon_ * std::min(reach, own); };
    return {along(reach_.x), along(reach_.y), along(reach_.z)};
  }

  /// The gap or depth within which cells of a given size touch. Text files do not say how they
  /// were rounded, so it allows for six digits, but within bounds that the cells set.
  [[nodiscard]] DEVICE Point contact(const Point& point, double size) const {
    const double six_digits = 1e-5 * largest_coordinate(point);
    return rounding(point) + evenly(std::max(1e-3 * size, std::min(six_digits, 1e-2 * size)));
  }

  [[nodiscard]] DEVICE static Point evenly(double distance) {
    return {distance, distance, distance};
  }

  /// The distances, cut short so that they reach across no cell of the given height.
  [[nodiscard]] DEVICE static Point under_height(const Point& distances, double height) {
    const double most = height / 4;
    return {std::min(distances.x, most), std::min(distances.y, most), std::min(distances.z, most)};
  }

 private:
  Point reach_;
  double epsilon_;
};

/// The first item, in the tree's order, that may meet the box and that matches, or `no_index`.
/// In a fan or among needles every box meets every other, so it gives up after 1,024 items.
template <class Predicate>
DEVICE Index first_match(const BoxTreeView& tree, const Box& box, Predicate matches) {
  Index found = no_index;
  int patience = 1024;
  tree.search(box, [&](Index item) {
    if (matches(item)) found = item;
    return found == no_index && --patience > 0;
  });
  return found;
}

}  // namespace tetrefine::BACKEND
