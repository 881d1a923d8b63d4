#pragma once

// Meshes and points made by formula, for the benchmark, the examples and the tests.

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <random>
#include <utility>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::shapes {

/// Doubles in [0, 1) that are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double operator()() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  Point point() { return {(*this)(), (*this)(), (*this)()}; }

 private:
  std::mt19937_64 engine_;
};

inline std::vector<Point> random_points(std::size_t count, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<Point> points(count);
  for (Point& point : points) point = random.point();
  return points;
}

/// Points on a line through the unit cube, and a hundredth as many anywhere in it.
inline std::vector<Point> line_with_strays(std::size_t on_line, double height = 0.5) {
  std::vector<Point> points = random_points(on_line);
  for (Point& point : points) point = {point.x, 0.5, height};
  for (const Point& stray : random_points(on_line / 100, 3)) points.push_back(stray);
  return points;
}

/// The `n^3` points with whole coordinates from 0.
inline std::vector<Point> lattice(Index n) {
  std::vector<Point> points;
  for (Index k = 0; k < n; ++k) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) points.push_back({1.0 * i, 1.0 * j, 1.0 * k});
    }
  }
  return points;
}

using CubeFilter = std::function<bool(Index i, Index j, Index k)>;

/// The unit cube as `n^3` cubes, or those that `keep` accepts, each cut into 6 cells round its
/// main diagonal.
inline MeshData kuhn(Index n, const CubeFilter& keep = {}) {
  MeshData mesh;
  const Index side = n + 1;
  const auto fraction = [n](Index i) { return static_cast<double>(i) / n; };
  for (Index v = 0; v < side * side * side; ++v) {
    mesh.vertices.push_back(
        {fraction(v % side), fraction(v / side % side), fraction(v / side / side)});
  }
  for (Index cube = 0; cube < n * n * n; ++cube) {
    const Index i = cube % n;
    const Index j = cube / n % n;
    const Index k = cube / n / n;
    if (keep && !keep(i, j, k)) continue;
    const Index corner = i + side * (j + side * k);
    std::array<Index, 3> steps{1, side, side * side};
    do {
      mesh.cells.nodes.insert(mesh.cells.nodes.end(),
                              {corner, corner + steps[0], corner + steps[0] + steps[1],
                               corner + steps[0] + steps[1] + steps[2]});
    } while (std::next_permutation(steps.begin(), steps.end()));
  }
  return mesh;
}

/// A rotation, that of the quaternion (5, 1, 2, 3), which leaves no axis or plane in place.
inline Point rotated(const Point& p) {
  return {(13 * p.x - 26 * p.y + 26 * p.z) / 39, (34 * p.x + 19 * p.y + 2 * p.z) / 39,
          (-14 * p.x + 22 * p.y + 29 * p.z) / 39};
}

using PointMap = std::function<Point(const Point&)>;

inline std::vector<Point> mapped(std::vector<Point> points, const PointMap& map) {
  std::transform(points.begin(), points.end(), points.begin(), map);
  return points;
}

inline MeshData mapped(MeshData mesh, const PointMap& map) {
  mesh.vertices = mapped(std::move(mesh.vertices), map);
  return mesh;
}

/// The distinct edges of the cells, each with its lower vertex first.
inline std::vector<std::pair<Index, Index>> edges_of(const MeshData& mesh) {
  std::vector<std::pair<Index, Index>> edges;
  const std::vector<Index>& nodes = mesh.cells.nodes;
  for (std::size_t cell = 0; cell < nodes.size(); cell += mesh.nodes_per_element(3)) {
    for (std::size_t a = 0; a < 4; ++a) {
      for (std::size_t b = a + 1; b < 4; ++b) {
        edges.emplace_back(std::minmax(nodes[cell + a], nodes[cell + b]));
      }
    }
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

inline Point between(const Point& a, const Point& b, double t = 0.5) {
  return {(1 - t) * a.x + t * b.x, (1 - t) * a.y + t * b.y, (1 - t) * a.z + t * b.z};
}

/// Rounded, and so mostly not exactly on their edges.
inline std::vector<Point> edge_midpoints(const MeshData& mesh) {
  std::vector<Point> points;
  for (const auto& [a, b] : edges_of(mesh)) {
    points.push_back(between(mesh.vertices[a], mesh.vertices[b]));
  }
  return points;
}

}  // namespace tetrefine::shapes
