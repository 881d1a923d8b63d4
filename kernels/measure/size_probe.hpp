#pragma once

// The size inside one cell, and the search for its least value there.

#include "kernels/measure/size_function.hpp"

namespace tetrefine::BACKEND {

/// The weights of a point of a cell that no lattice shares.
DEVICE inline Four<double> generic_weights() {
  return {0.2360679775, 0.2679491924, 0.2071067812, 0.2888760489};
}

DEVICE inline Four<double> weights_of_corner(int k) { return Four<double>{}.with(k, 1); }

DEVICE inline double least_of(const Four<double>& v) {
  return std::min(std::min(v[0], v[1]), std::min(v[2], v[3]));
}

/// A point of a cell, by its weights on the corners.
struct Spot {
  Four<double> weights;
  double size;
};

struct CornerSizes {
  Four<double> values;

  [[nodiscard]] DEVICE Spot finest() const {
    return {weights_of_corner(values.find(least_of(values))), least_of(values)};
  }
  [[nodiscard]] DEVICE double spread() const {
    return std::max(std::max(values[0], values[1]), std::max(values[2], values[3])) -
           least_of(values);
  }
  /// How far the size at a spot is from the linear function through these.
  [[nodiscard]] DEVICE double departure_of(const Spot& spot) const {
    const Four<double>& w = spot.weights;
    return fabs((w[0] * values[0] + w[1] * values[1]) + (w[2] * values[2] + w[3] * values[3]) -
                spot.size);
  }
};

DEVICE inline Simplex vertices_by_coordinates(const MeshView& mesh, Index cell) {
  return sorted_by(mesh.cells[cell].vertices,
                   [&](Index a, Index b) { return precedes(mesh.points[a], mesh.points[b]); });
}

/// The corners are in the order of their coordinates, so that nothing depends on their numbers.
class SizeProbe {
 public:
  DEVICE SizeProbe(const SizeFunction& function, Index cell)
      : function_(function),
        cell_(cell),
        vertices_(vertices_by_coordinates(function.mesh, cell)),
        tet_(function.mesh.tetrahedron(vertices_)) {}

  [[nodiscard]] DEVICE const Tetrahedron& tet() const { return tet_; }

  [[nodiscard]] DEVICE Point position(const Four<double>& w) const {
    return (w[0] * tet_[0] + w[1] * tet_[1]) + (w[2] * tet_[2] + w[3] * tet_[3]);
  }

  [[nodiscard]] DEVICE OUT_OF_LINE Spot at(Four<double> weights) const {
    int heaviest = 0;
    for (int k = 1; k < 4; ++k) heaviest = weights[k] > weights[heaviest] ? k : heaviest;
    return {weights, function_.exactly_between({position(weights), cell_}, vertices_, weights,
                                               vertices_[heaviest])};
  }

  [[nodiscard]] DEVICE CornerSizes corner_sizes() const {
    CornerSizes sizes{};
    NO_UNROLL
    for (int k = 0; k < 4; ++k) {
      sizes.values.set(k, function_.stored.empty() ? at(weights_of_corner(k)).size
                                                   : function_.stored[vertices_[k]]);
    }
    return sizes;
  }

  /// Whether the size could fall to 0 within a few steps, each of which changes it by `change`.
  [[nodiscard]] DEVICE static bool is_falling(double size, double change) {
    return size < 4 * change;
  }

  /// A compass search along the cell's edges (Kolda, Lewis and Torczon, 2003), whose step halves up
  /// to `halvings` times. Once that is under `feature`, it stops where the size levels off or
  /// jumps. The result's size is 0 if it falls all the way, to within rounding.
  [[nodiscard]] DEVICE OUT_OF_LINE Spot descend(Spot low, double feature, int halvings) const {
    constexpr int most_sweeps = 8;
    constexpr int halvings_to_stall = 8;
    const double length = longest_edge_length(tet_);
    double step = 0.25;
    double earlier_low = infinity;
    double earlier_high = infinity;
    for (int level = 0; level <= halvings; ++level, step /= 2) {
      double high = 0;
      for (int sweeps = 0; sweeps < most_sweeps; ++sweeps) {
        const double before = low.size;
        high = sweep(low, step);
        if (!(low.size < 0.99 * before)) break;
      }
      if (low.size <= 0) return {low.weights, 0};
      if (step * length > feature) continue;
      if (!is_falling(low.size, high - low.size)) break;
      if (step * length < resolution(low.weights))
        return {low.weights, low.size < 0x1p-10 * length ? 0 : low.size};
      if (level % halvings_to_stall != 0) continue;
      if (2 * low.size > earlier_low && 2 * high > earlier_high) break;
      earlier_low = low.size;
      earlier_high = high;
    }
    return low;
  }

 private:
  /// Tries a step each way along each edge, and takes those that go down. Returns the highest size.
  DEVICE double sweep(Spot& low, double step) const {
    double high = low.size;
    NO_UNROLL
    for (int way = 0; way < 12; ++way) {
      const int from = edge_corner(way / 2, way % 2);
      const int to = edge_corner(way / 2, 1 - way % 2);
      const Four<double> w = low.weights;
      // It stops short of the face, where the size may be the neighbour's.
      const double shift = std::min(step, w[from] * 15 / 16);
      const Spot trial = at(w.with(from, w[from] - shift).with(to, w[to] + shift));
      if (trial.size < low.size) low = trial;
      if (trial.size > high) high = trial.size;
    }
    return high;
  }

  /// Some hundred times the rounding of a position.
  [[nodiscard]] DEVICE double resolution(const Four<double>& weights) const {
    double reach = 0;
    for (int k = 0; k < 4; ++k) reach += weights[k] * largest_coordinate(tet_[k]);
    return 0x1p-45 * reach;
  }

  const SizeFunction& function_;
  Index cell_;
  Simplex vertices_;
  Tetrahedron tet_;
};

}  // namespace tetrefine::BACKEND
