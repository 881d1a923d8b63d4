#include "apps/bench/bad_shapes.hpp"

#include <cmath>
#include <numbers>

#include "apps/shapes/shapes.hpp"

namespace tetrefine::bench {
namespace {

/// It holds the unit cube.
MeshData one_cell() {
  return {.vertices = {{0, 0, 0}, {3, 0, 0}, {0, 3, 0}, {0, 0, 3}}, .cells = {{0, 1, 2, 3}}};
}

std::vector<Point> mapped_random_points(std::size_t size, const shapes::PointMap& map) {
  return shapes::mapped(shapes::random_points(size), map);
}

BadInput equal_points(std::size_t size) {
  return {shapes::kuhn(4), std::vector<Point>(size, {0.3, 0.41, 0.22})};
}

BadInput points_on_line(std::size_t size) {
  return {shapes::kuhn(4), mapped_random_points(size, [](const Point& p) {
            return shapes::between({0.1, 0.2, 0.15}, {0.9, 0.7, 0.85}, p.x);
          })};
}

/// The line runs along edges of the mesh, and one point is far away.
BadInput strays_round_line(std::size_t size, double height) {
  std::vector<Point> points = shapes::line_with_strays(size, height);
  points.push_back({-1e9, -1e9, -1e9});
  return {shapes::kuhn(4), std::move(points)};
}

BadInput points_in_one_cell(std::size_t size) { return {one_cell(), shapes::random_points(size)}; }

/// Toward a vertex, over twelve decades.
BadInput points_in_progression(std::size_t size) {
  std::vector<Point> points = shapes::random_points(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double shrink = std::pow(1e-12, static_cast<double>(i) / static_cast<double>(size));
    points[i] = shapes::between({}, points[i], shrink);
  }
  return {one_cell(), std::move(points)};
}

/// 10,000 times as long as wide, and along no axis.
BadInput thin_cells(std::size_t size) {
  const auto n = static_cast<Index>(std::round(std::cbrt(static_cast<double>(size) / 6)));
  const auto squeezed = [](const Point& p) {
    return shapes::rotated({p.x, 1e-4 * p.y, 1e-4 * p.z});
  };
  return {shapes::mapped(shapes::kuhn(n), squeezed), mapped_random_points(size, squeezed), 1.0 / n};
}

/// The cones from the centre of the unit ball to the triangles of random points on its sphere.
BadInput cells_round_vertex(std::size_t size) {
  const auto centred = [](const Point& p) { return Point{p.x - 0.5, p.y - 0.5, p.z - 0.5}; };
  MeshData ball{.vertices = mapped_random_points(size / 2 + 2, [&](const Point& p) {
                  const Point d = centred(p);
                  return shapes::between({}, d, 1 / std::hypot(d.x, d.y, d.z));
                })};
  const Mesh hull = Mesh::delaunay(Context(), ball.vertices).first;
  const std::vector<Index> faces = hull.surface_faces().vertices.to_host<Index>();
  const auto centre = static_cast<Index>(ball.vertices.size());
  ball.vertices.push_back({});
  for (std::size_t i = 0; i < faces.size(); i += 3) {
    ball.cells.nodes.insert(ball.cells.nodes.end(), {faces[i], faces[i + 1], faces[i + 2], centre});
  }
  return {std::move(ball), shapes::mapped(shapes::random_points(size, 2), centred)};
}

/// A double cone, cut into wedges round its axis.
BadInput cells_round_edge(std::size_t size) {
  const auto count = static_cast<Index>(size);
  MeshData fan{.vertices = {{0, 0, 0}, {0, 0, 1}}};
  for (Index i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    fan.vertices.push_back({std::cos(angle), std::sin(angle), 0.5});
    fan.cells.nodes.insert(fan.cells.nodes.end(), {0, 1, 2 + i, 2 + (i + 1) % count});
  }
  return {std::move(fan), mapped_random_points(size, [](const Point& p) {
            return Point{0.4 * p.x - 0.2, 0.4 * p.y - 0.2, 0.4 * p.z + 0.3};
          })};
}

/// All the faces at the tip of the cone are equally near.
BadInput points_beyond_tip(std::size_t size) {
  return {cells_round_edge(size).mesh, mapped_random_points(size, [](const Point& p) {
            return Point{p.x - 0.5, p.y - 0.5, p.z + 3};
          })};
}

}  // namespace

std::vector<BadShape> all_bad_shapes() {
  return {{"equal", false, equal_points},
          {"line", false, points_on_line},
          {"strays", false, [](std::size_t size) { return strays_round_line(size, 0.5); }},
          {"boundary", false, [](std::size_t size) { return strays_round_line(size, 0); }},
          {"one-cell", false, points_in_one_cell},
          {"progression", false, points_in_progression},
          {"thin", true, thin_cells},
          {"vertex", true, cells_round_vertex},
          {"edge", true, cells_round_edge},
          {"outside", false, points_beyond_tip}};
}

}  // namespace tetrefine::bench
