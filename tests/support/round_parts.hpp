#pragma once

// Images of the unit cube whose sides are curved, and how far a mesh is from them.

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/support/judge.hpp"
#include "tests/support/samples.hpp"

namespace tetrefine::testing {

struct RoundPart {
  shapes::PointMap from_cube;
  shapes::PointMap to_cube;

  /// With the groups of `tagged_cube`, but no line.
  [[nodiscard]] MeshData tagged(Index n) const {
    MeshData mesh = shapes::mapped(jittered_cube(n), from_cube);
    mesh.lines = {};
    return mesh;
  }
  [[nodiscard]] MeshData bare(Index n) const {
    const MeshData mesh = tagged(n);
    return {.vertices = mesh.vertices, .cells = {.nodes = mesh.cells.nodes}};
  }

  /// Of the corners and nodes on the boundary, in the coordinates of the cube.
  [[nodiscard]] double largest_gap(const MeshData& mesh) const {
    std::set<std::pair<Index, Index>> edges;
    for (const Face& face : boundary_of(mesh)) {
      for (int k = 0; k < 3; ++k) edges.insert(std::minmax(face[k], face[(k + 1) % 3]));
    }
    double largest = 0;
    const auto note = [&](Index vertex) {
      const auto [x, y, z] = to_cube(mesh.vertices[vertex]);
      const double farthest = std::max({std::abs(x - 0.5), std::abs(y - 0.5), std::abs(z - 0.5)});
      largest = std::max(largest, std::abs(farthest - 0.5));
    };
    for (std::size_t at = 0; at < mesh.cells.nodes.size(); at += mesh.nodes_per_element(3)) {
      const Index* nodes = &mesh.cells.nodes[at];
      for (int k = 0; k < 6; ++k) {
        const auto [a, b] = edge_corners[k];
        if (!edges.contains(std::minmax(nodes[a], nodes[b]))) continue;
        for (const int node : {a, b, mesh.order == 2 ? 4 + k : a}) note(nodes[node]);
      }
    }
    return largest;
  }
};

/// Between the radii 1 and 2, through 2 radians, and of height 1. So its volume is 3.
inline RoundPart pipe() {
  return {[](const Point& p) {
            return Point{(1 + p.x) * std::cos(2 * p.y), (1 + p.x) * std::sin(2 * p.y), p.z};
          },
          [](const Point& p) {
            return Point{std::hypot(p.x, p.y) - 1, std::atan2(p.y, p.x) / 2, p.z};
          }};
}

/// Between two spheres, two cones and two planes.
inline RoundPart shell() {
  return {
      [](const Point& p) {
        const double polar = 0.9 + p.y;
        const double across = (1 + p.x) * std::sin(polar);
        return Point{across * std::cos(p.z), across * std::sin(p.z), (1 + p.x) * std::cos(polar)};
      },
      [](const Point& p) {
        const double radius = std::hypot(p.x, p.y, p.z);
        return Point{radius - 1, std::acos(p.z / radius) - 0.9, std::atan2(p.y, p.x)};
      }};
}

/// Between two tori, which no quadric fits.
inline RoundPart bend() {
  return {[](const Point& p) {
            const double across = 2 + (1 + p.x) * std::cos(p.z);
            return Point{across * std::cos(p.y / 2), across * std::sin(p.y / 2),
                         (1 + p.x) * std::sin(p.z)};
          },
          [](const Point& p) {
            const double across = std::hypot(p.x, p.y) - 2;
            return Point{std::hypot(across, p.z) - 1, 2 * std::atan2(p.y, p.x),
                         std::atan2(p.z, across)};
          }};
}

}  // namespace tetrefine::testing
