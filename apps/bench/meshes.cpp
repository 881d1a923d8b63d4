#include "apps/bench/meshes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <span>

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "apps/shapes/shapes.hpp"

namespace tetrefine::bench {
namespace {

/// `n + 1` points along each edge of the unit cube. Those on its boundary stay there.
std::vector<Point> jittered_lattice(Index n) {
  shapes::Random random(1);
  const auto jittered = [&](double i) {
    return (i == 0 || i == n ? i : i + 0.7 * (random() - 0.5)) / n;
  };
  return shapes::mapped(shapes::lattice(n + 1), [&](const Point& p) {
    return Point{jittered(p.x), jittered(p.y), jittered(p.z)};
  });
}

/// Unlike `std::shuffle`'s, it is the same with every standard library.
std::vector<Index> permutation(std::size_t size, shapes::Random& random) {
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = size; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  return order;
}

MeshData shuffled(const MeshData& mesh) {
  shapes::Random random(2);
  const std::vector<Index> old_to_new = permutation(mesh.vertices.size(), random);
  MeshData result{.vertices = mesh.vertices};
  for (std::size_t v = 0; v < old_to_new.size(); ++v) {
    result.vertices[old_to_new[v]] = mesh.vertices[v];
  }
  for (const std::size_t cell : permutation(mesh.element_count(3), random)) {
    for (std::size_t corner = 0; corner < 4; ++corner) {
      result.cells.nodes.push_back(old_to_new[mesh.cells.nodes[4 * cell + corner]]);
    }
  }
  return result;
}

/// Draws a point of an edge, then toward the third corner and the fourth, each by its density.
Point point_in_cell(const MeshData& mesh, std::size_t cell, shapes::Random& random) {
  const auto corner = [&](int i) { return mesh.vertices[mesh.cells.nodes[4 * cell + i]]; };
  const Point on_edge = shapes::between(corner(0), corner(1), random());
  const Point on_face = shapes::between(corner(2), on_edge, std::sqrt(random()));
  return shapes::between(corner(3), on_face, std::cbrt(random()));
}

/// Sides 0 to 2 are at x, y and z = 0, and the others at 1.
bool is_on_side(const Point& p, Index side) {
  return std::array{p.x, p.y, p.z}[side % 3] == (side < 3 ? 0 : 1);
}

}  // namespace

MeshData scaled_kuhn(Index n, double scale) {
  return shapes::kuhn(static_cast<Index>(std::max(1.0, std::round(n * std::cbrt(scale)))));
}

MeshData tagged_cube(MeshData cube) {
  constexpr Index sides = 6;
  for (std::int32_t group = 1; group <= 8; ++group) cube.tags.push_back({.groups = {group}});
  for (std::size_t cell = 0; cell < cube.element_count(3); ++cell) {
    const auto corners = std::span(cube.cells.nodes).subspan(4 * cell, 4);
    // The six cells of a small cube share their first corner.
    cube.cells.tags.push_back(cube.vertices[corners[0]].z < 0.5 ? sides : sides + 1);
    for (Index side = 0; side < sides; ++side) {
      const auto is_on = [&](Index vertex) { return is_on_side(cube.vertices[vertex], side); };
      if (std::ranges::count_if(corners, is_on) != 3) continue;
      std::ranges::copy_if(corners, std::back_inserter(cube.triangles.nodes), is_on);
      cube.triangles.tags.push_back(side);
    }
  }
  return cube;
}

MeshData shuffled_cube(const Context& context, double cells) {
  constexpr double cells_per_point = 6.1;
  const auto n = static_cast<Index>(std::max(2.0, std::round(std::cbrt(cells / cells_per_point))));
  Mesh mesh = Mesh::delaunay(context, jittered_lattice(n)).first;
  mesh.improve({.pins = {.inserted = false}});
  return shuffled(mesh.to_host());
}

std::string graded_size(double cells) {
  constexpr double cells_at_grade_one = 3800;
  return fmt::format("{} * (1e-4 + hypot(x - 0.4, y - 0.45, z - 0.6))",
                     std::min(1.0, std::cbrt(cells_at_grade_one / cells)));
}

MeshData graded_cube(const Context& context, double cells) {
  Mesh mesh(context, shapes::kuhn(2));
  mesh.refine_to_size({.size = graded_size(cells)});
  const Summary volume = mesh.statistics().whole.volume;
  if (std::cbrt(volume.max / volume.min) < 1000) throw Error("the cube is graded too weakly");
  return mesh.to_host();
}

std::vector<Point> points_in_cells(const MeshData& mesh, std::size_t count) {
  constexpr std::size_t batch_size = 1 << 16;
  const std::size_t cells = mesh.element_count(3);
  std::vector<Point> points(count);
  tbb::parallel_for(std::size_t{0}, count, batch_size, [&](std::size_t first) {
    shapes::Random random(first);
    for (std::size_t i = first; i < std::min(count, first + batch_size); ++i) {
      points[i] = point_in_cell(mesh, random.below(cells), random);
    }
  });
  return points;
}

}  // namespace tetrefine::bench
