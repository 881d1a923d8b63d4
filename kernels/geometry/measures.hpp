#pragma once

// Sizes and shapes of cells.

#include "kernels/geometry/signs.hpp"

namespace tetrefine::BACKEND {

/// The cube root of a finite value of 0 or more, by iteration: the libraries' own differ.
HOST_DEVICE inline double cube_root(double value) {
  if (!(value >= 0x1p-1000)) return 0;
  // A third of the exponent is within 6% of the root, and each of Halley's steps cubes the error.
  auto root = bits_as<double>(bits_as<Word>(value) / 3 + (Word{682} << 52));
  for (int step = 0; step < 3; ++step) {
    const double cube = root * root * root;
    root += root * ((value - cube) / (2 * cube + value));
  }
  return root;
}

DEVICE inline double volume(const Tetrahedron& tet) { return orientation(tet) / 6; }

DEVICE inline double area(const Triangle& triangle) { return length(normal(triangle)) / 2; }

DEVICE inline double longest_side(const Triangle& t) {
  return std::max(distance(t.a, t.b), std::max(distance(t.b, t.c), distance(t.c, t.a)));
}

DEVICE inline double squared_edge_length(const Tetrahedron& tet, int edge) {
  return squared_distance(tet[edge_corner(edge, 0)], tet[edge_corner(edge, 1)]);
}

DEVICE inline double longest_edge_length(const Tetrahedron& tet) {
  double longest = 0;
  UNROLL
  for (int edge = 0; edge < 6; ++edge) longest = std::max(longest, squared_edge_length(tet, edge));
  return sqrt(longest);
}

DEVICE inline double sum_of_squared_edges(const Tetrahedron& tet) {
  double squares = 0;
  UNROLL
  for (int edge = 0; edge < 6; ++edge) squares += squared_edge_length(tet, edge);
  return squares;
}

/// A cell of the same shape, large enough that its volume does not underflow.
DEVICE inline Tetrahedron enlarged(Tetrahedron tet) {
  for (int steps = 0; steps < 5 && sum_of_squared_edges(tet) < 0x1p-400; ++steps) {
    tet = {Point{}, 0x1p200 * (tet[1] - tet[0]), 0x1p200 * (tet[2] - tet[0]),
           0x1p200 * (tet[3] - tet[0])};
  }
  return tet;
}

/// The mean ratio, 12 (3V)^(2/3) / (sum of squared edge lengths).
DEVICE inline double quality(const Tetrahedron& given) {
  const Tetrahedron tet = enlarged(given);
  const double squares = sum_of_squared_edges(tet);
  const double slimness = orientation(tet) / squares / sqrt(squares);
  return std::min(1.0, cube_root(432 * slimness * slimness));
}

/// Twice the area of the largest face. The orientation divided by it is the least height.
DEVICE inline double widest_face(const Tetrahedron& tet) {
  double widest = 0;
  UNROLL
  for (int face = 0; face < 4; ++face) {
    const Point n = normal(face_of(tet, face));
    widest = std::max(widest, dot(n, n));
  }
  return sqrt(widest);
}

/// Whether a cell whose orientation is `volume` has a height of at most `height`.
DEVICE inline bool is_no_higher(const Tetrahedron& tet, double volume, double height) {
  const Point spread =
      absolute(tet[1] - tet[0]) + absolute(tet[2] - tet[0]) + absolute(tet[3] - tet[0]);
  return volume <= height * 2 * dot(spread, spread) && volume <= height * widest_face(tet);
}

/// The faces whose planes may be within `reach` of the point, or have it on their outer side.
DEVICE inline unsigned faces_within(const Tetrahedron& tet, const Point& point, double reach) {
  const Sides sides(tet, point);
  // No face's normal is longer than this, so few faces need their own.
  const Point spread = sides.spread;
  const double far = sides.error() + 2 * reach * dot(spread, {spread.y, spread.z, spread.x});
  unsigned faces = 0;
  UNROLL
  for (int face = 0; face < 4; ++face) {
    const double side = sides.values[face];
    if (side > far || side - sides.error() > reach * length(normal(face_of(tet, face)))) continue;
    faces |= 1U << face;
  }
  return faces;
}

/// The weights on a cell's corners that give the point, accurate in the thinnest cell too.
template <class Attempt>
DEVICE Four<double> barycentric(Attempt& attempt, const Tetrahedron& tet, const Point& point) {
  const Sides sides(tet, point);
  Four<double> weights = sides.values;
  if (!(sides.error() < 0x1p-40 * (weights[0] + weights[1] + weights[2] + weights[3])) &&
      !attempt.put_off()) {
    NO_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Tetrahedron part = tet.with(i, point);
      weights.set(i, accurate_orientation(part[0], part[1], part[2], part[3]));
    }
  }
  const double total = weights[0] + weights[1] + weights[2] + weights[3];
  return {weights[0] / total, weights[1] / total, weights[2] / total, weights[3] / total};
}

}  // namespace tetrefine::BACKEND
