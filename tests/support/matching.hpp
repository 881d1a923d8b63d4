#pragma once

// Judges periodic sides and cracks by coordinates alone, and makes meshes that have them.

#include <algorithm>
#include <cmath>

#include "tests/support/judge.hpp"
#include "tests/support/samples.hpp"

namespace tetrefine::testing {

inline Point image_of(const Period& period, const Point& p) {
  const auto& r = period.rotation;
  return {r[0] * p.x + r[1] * p.y + r[2] * p.z + period.shift.x,
          r[3] * p.x + r[4] * p.y + r[5] * p.z + period.shift.y,
          r[6] * p.x + r[7] * p.y + r[8] * p.z + period.shift.z};
}

/// The area of the boundary faces whose image is another, within `reach`. A period that moves
/// nothing finds both sides of the cracks.
inline double matched_area(const MeshData& mesh, const Period& period, double reach = 1e-11) {
  std::vector<std::vector<Point>> faces;
  for (const Face& face : boundary_of(mesh))
    faces.push_back({mesh.vertices[face[0]], mesh.vertices[face[1]], mesh.vertices[face[2]]});
  const auto key_of = [](const std::vector<Point>& face) {
    const Point centre = centre_of(face);
    return 0.61 * centre.x + 0.23 * centre.y + 0.16 * centre.z;
  };
  std::ranges::sort(faces, {}, key_of);
  double area = 0;
  for (const std::vector<Point>& face : faces) {
    const auto image = shapes::mapped(face, [&](const Point& p) { return image_of(period, p); });
    const auto is_twin = [&](const std::vector<Point>& other) {
      const auto are_near = [&](const Point& a, const Point& b) { return distance(a, b) <= reach; };
      return &other != &face && std::ranges::all_of(image, [&](const Point& p) {
        return std::ranges::any_of(other, [&](const Point& q) { return are_near(p, q); });
      });
    };
    if (std::any_of(std::ranges::lower_bound(faces, key_of(image) - reach, {}, key_of),
                    std::ranges::upper_bound(faces, key_of(image) + reach, {}, key_of), is_twin))
      area += measure_of(face);
  }
  return area;
}

/// Kuhn-n with its inner vertices moved at random, periodic in the first so many directions.
inline MeshData periodic_cube(Index n, int directions) {
  shapes::Random random(n);
  MeshData mesh = shapes::mapped(shapes::kuhn(n), [&](const Point& p) {
    const auto jitter = [&](double x) { return x + 0.3 * (random() - 0.5) / n; };
    const bool is_inside = std::min({p.x, p.y, p.z}) > 0 && std::max({p.x, p.y, p.z}) < 1;
    return is_inside ? Point{jitter(p.x), jitter(p.y), jitter(p.z)} : p;
  });
  mesh.periods = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
  mesh.periods.resize(directions);
  return mesh;
}

/// A quarter of a square column, which is periodic round its edge on the z axis and along that.
inline MeshData periodic_quarter(Index n) {
  MeshData mesh = periodic_cube(n, 0);
  mesh.periods = {{.rotation = {0, -1, 0, 1, 0, 0, 0, 0, 1}}, {{0, 0, 1}}};
  return mesh;
}

/// With a layer of prisms of that height under the bottom, and quadrangles on their side x = 0.
inline MeshData with_prisms(MeshData mesh, double height) {
  OtherCells prisms;
  OtherCells sides{CellShape::quadrangle, 4};
  std::map<Index, Index> below;
  const auto under = [&](Index vertex) {
    const auto [entry, is_new] = below.emplace(vertex, mesh.vertices.size());
    if (is_new)
      mesh.vertices.push_back({mesh.vertices[vertex].x, mesh.vertices[vertex].y, -height});
    return entry->second;
  };
  for (const Face& face : boundary_of(mesh)) {
    if (!std::ranges::all_of(face, [&](Index v) { return mesh.vertices[v].z == 0; })) continue;
    const auto [a, b, c] = face;
    prisms.elements.nodes.insert(prisms.elements.nodes.end(),
                                 {under(a), under(b), under(c), a, b, c});
    for (const auto& [p, q] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
      if (mesh.vertices[p].x == 0 && mesh.vertices[q].x == 0)
        sides.elements.nodes.insert(sides.elements.nodes.end(), {p, q, under(q), under(p)});
    }
  }
  mesh.others = {prisms, sides};
  return mesh;
}

/// The prisms whose top is no face of the boundary, and no bottom of another prism.
inline std::size_t count_loose_prisms(const MeshData& mesh) {
  const std::vector<Index>& nodes = mesh.others.at(0).elements.nodes;
  const auto face_at = [&](std::size_t at) {
    Face face{nodes[at], nodes[at + 1], nodes[at + 2]};
    std::ranges::sort(face);
    return face;
  };
  std::vector<Face> faces = boundary_of(mesh);
  for (Face& face : faces) std::ranges::sort(face);
  for (std::size_t at = 0; at < nodes.size(); at += 6) faces.push_back(face_at(at));
  std::ranges::sort(faces);
  std::size_t loose = 0;
  for (std::size_t at = 0; at < nodes.size(); at += 6) {
    const auto [first, last] = std::equal_range(faces.begin(), faces.end(), face_at(at + 3));
    loose += last - first == 1 ? 0 : 1;
  }
  return loose;
}

}  // namespace tetrefine::testing
