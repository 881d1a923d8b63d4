#pragma once

// Ties that shape a mesh are broken by coordinates, not by numbers, so that the result survives
// renumbering and a save and reload.

#include "kernels/device/bits.hpp"
#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

DEVICE inline bool precedes(const Point& a, const Point& b) {
  return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

/// Orders four values so that `is_before` holds along them.
template <class T, class Compare>
DEVICE Four<T> sorted_by(Four<T> four, Compare is_before) {
  const auto order = [&](T& a, T& b) {
    if (!is_before(b, a)) return;
    const T later = a;
    a = b;
    b = later;
  };
  T* v = four.values;
  order(v[0], v[1]);
  order(v[2], v[3]);
  order(v[0], v[2]);
  order(v[1], v[3]);
  order(v[1], v[2]);
  return four;
}

/// The same corners, in an order in which sums over them round alike however they were numbered.
DEVICE inline Tetrahedron in_coordinate_order(const Tetrahedron& tet) {
  return sorted_by(tet, [](const Point& a, const Point& b) { return precedes(a, b); });
}

/// A number that looks random, but is the same for all parallel segments.
DEVICE inline std::uint32_t scrambled_direction(const Point& a, const Point& b) {
  const Point along = precedes(a, b) ? b - a : a - b;
  std::uint32_t mixed = 0;
  NO_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const double slope = coordinate(along, axis) / largest_coordinate(along);
    mixed = scramble(mixed + high_half(bits_as<Word>(slope == 0 ? 0.0 : slope)));
  }
  return mixed;
}

enum class Ties {
  by_ends,
  /// First by direction. By their ends, each of a fan of equal edges would outrank the next.
  scattered,
};

/// A total order on segments: by length, and then as `ties` says.
DEVICE inline bool is_shorter(const Point& a, const Point& b, const Point& c, const Point& d,
                              Ties ties = Ties::by_ends) {
  double first = squared_distance(a, b);
  double second = squared_distance(c, d);
  if (first < tiny_square && second < tiny_square) {
    first = squared_distance(0x1p600 * (a - b), {});
    second = squared_distance(0x1p600 * (c - d), {});
  }
  if (first == second && ties == Ties::scattered) {
    first = scrambled_direction(a, b);
    second = scrambled_direction(c, d);
  }
  if (first != second) return first < second;
  const bool ab = precedes(a, b);
  const bool cd = precedes(c, d);
  const Point first_low = ab ? a : b;
  const Point second_low = cd ? c : d;
  if (!(first_low == second_low)) return precedes(first_low, second_low);
  return precedes(ab ? b : a, cd ? d : c);
}

inline constexpr unsigned all_edges = 0x3F;

/// The longest of some of a cell's edges, given one bit each, or -1 if there are none.
DEVICE inline int longest_edge(const Tetrahedron& tet, unsigned edges = all_edges) {
  double squares[6];
  double most = 0;
  UNROLL
  for (int edge = 0; edge < 6; ++edge) {
    squares[edge] = squared_distance(tet[edge_corner(edge, 0)], tet[edge_corner(edge, 1)]);
    if (has_bit(edges, edge) && squares[edge] > most) most = squares[edge];
  }
  UNROLL
  for (int edge = 0; edge < 6; ++edge) {
    if (squares[edge] < most && most >= tiny_square) edges &= ~(1U << edge);
  }
  if (edges == 0) return -1;
  int longest = lowest_bit(edges);
  NO_UNROLL
  for (unsigned ties = edges & (edges - 1); ties != 0; ties &= ties - 1) {
    const int other = lowest_bit(ties);
    if (is_shorter(tet[edge_corner(longest, 0)], tet[edge_corner(longest, 1)],
                   tet[edge_corner(other, 0)], tet[edge_corner(other, 1)], Ties::scattered)) {
      longest = other;
    }
  }
  return longest;
}

}  // namespace tetrefine::BACKEND
