#include "tests/support/samples.hpp"

#include <cmath>
#include <cstdio>
#include <map>
#include <numbers>
#include <numeric>
#include <set>
#include <span>

#include "tests/support/judge.hpp"
#include "tests/support/rational.hpp"

namespace tetrefine::testing {
namespace {

constexpr Index side_tag = 3;
constexpr Index inner_tag = 4;

void store_triangle(MeshData& mesh, const Face& face, Index tag) {
  mesh.triangles.nodes.insert(mesh.triangles.nodes.end(), face.begin(), face.end());
  mesh.triangles.tags.push_back(tag);
}

void store_inner_plane(MeshData& mesh) {
  std::set<Face> faces;
  for (std::size_t cell = 0; cell < mesh.cells.nodes.size(); cell += 4) {
    std::vector<Index> on_plane;
    std::copy_if(&mesh.cells.nodes[cell], &mesh.cells.nodes[cell] + 4, std::back_inserter(on_plane),
                 [&](Index v) { return mesh.vertices[v].y == 0.5; });
    if (on_plane.size() == 3) faces.insert({on_plane[0], on_plane[1], on_plane[2]});
  }
  for (const Face& face : faces) store_triangle(mesh, face, inner_tag);
}

}  // namespace

double linear_function(const Point& point) { return 2 * point.x - 3 * point.y + 5 * point.z; }

MeshData with_fields(MeshData mesh) {
  Field::Reals linear;
  Field::Integers labels;
  for (const Point& vertex : mesh.vertices) {
    linear.insert(linear.end(), {linear_function(vertex), vertex.z});
    labels.push_back(static_cast<std::int64_t>(labels.size() % 3) * 1000);
  }
  mesh.point_fields = {{"linear", 2, linear}, {"label", 1, labels}};
  shapes::Random random(7);
  for (int dimension = 1; dimension <= 3; ++dimension) {
    Field::Reals density(mesh.element_count(dimension));
    for (double& value : density) value = 1 + random();
    if (!density.empty()) mesh.elements(dimension).fields = {{"density", 1, density}};
  }
  return mesh;
}

MeshData tagged_cube(Index n) {
  MeshData mesh = shapes::kuhn(n);
  mesh.tags = {{{1}}, {{2}}, {{10, 11}}, {{12}}, {{13}}, {{20}}, {{30}}};
  mesh.groups = {{3, 1, "west"}, {3, 2, "east"}, {2, 10, "top"}, {2, 11, "open to the air"}};
  for (std::size_t cell = 0; cell < mesh.element_count(3); ++cell) {
    mesh.cells.tags.push_back(centre_of(corners_of(mesh, 3, cell)).x < 0.5 ? 0 : 1);
  }
  for (const Face& face : boundary_of(mesh)) {
    const bool is_top =
        std::all_of(face.begin(), face.end(), [&](Index v) { return mesh.vertices[v].z == 1; });
    store_triangle(mesh, face, is_top ? top_tag : side_tag);
  }
  store_inner_plane(mesh);
  const Index diagonal_step = 1 + (n + 1) + (n + 1) * (n + 1);
  for (Index i = 0; i < n; ++i) {
    mesh.lines.nodes.insert(mesh.lines.nodes.end(), {i * diagonal_step, (i + 1) * diagonal_step});
    mesh.lines.tags.push_back(5);
  }
  mesh.points = {{0}, {6}};
  return mesh;
}

MeshData jittered_cube(Index n) {
  shapes::Random random(3);
  const auto moved = [&](double value, bool has_middle_plane) {
    const bool stays = value == 0 || value == 1 || (has_middle_plane && value == 0.5);
    return stays ? value : value + (random() - 0.5) * 0.5 / n;
  };
  return shapes::mapped(tagged_cube(n), [&](const Point& p) {
    if (p.x == p.y && p.y == p.z) return p;
    return Point{moved(p.x, true), moved(p.y, true), moved(p.z, false)};
  });
}

MeshData renumbered(const MeshData& mesh) {
  std::mt19937 random(5);
  const auto shuffled = [&](std::size_t count) {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    return order;
  };
  const std::vector<Index> old_to_new = shuffled(mesh.vertices.size());
  MeshData result{.vertices = mesh.vertices};
  for (std::size_t v = 0; v < old_to_new.size(); ++v)
    result.vertices[old_to_new[v]] = mesh.vertices[v];
  for (const Index cell : shuffled(mesh.element_count(3))) {
    for (const Index corner : shuffled(4)) {
      result.cells.nodes.push_back(old_to_new[mesh.cells.nodes[4 * cell + corner]]);
    }
  }
  return result;
}

MeshData cube_with_slivers() {
  MeshData mesh = shapes::mapped(shapes::kuhn(3), shapes::rotated);
  // Each square of the bottom that rounding has bent inwards gets a cell that fills the dent.
  for (const Index v : {0, 1, 2, 4, 5, 6, 8, 9, 10}) {
    const std::array<Index, 4> cell{v, v + 5, v + 1, v + 4};
    const auto at = [&](int k) { return mesh.vertices[cell[k]]; };
    if (rational_orientation({at(0), at(1), at(2), at(3)}) > 0) {
      mesh.cells.nodes.insert(mesh.cells.nodes.end(), cell.begin(), cell.end());
    }
  }
  return mesh;
}

MeshData cracked_cube(Index n) {
  MeshData mesh = shapes::kuhn(n);
  std::map<Index, Index> twins;
  for (std::size_t cell = 0; cell < mesh.element_count(3); ++cell) {
    if (centre_of(corners_of(mesh, 3, cell)).z < 0.5) continue;
    for (Index& vertex : std::span(&mesh.cells.nodes[4 * cell], 4)) {
      const Point position = mesh.vertices[vertex];
      if (position.z != 0.5 || position.x >= 0.5) continue;
      if (twins.emplace(vertex, mesh.vertices.size()).second) mesh.vertices.push_back(position);
      vertex = twins[vertex];
    }
  }
  return mesh;
}

MeshData with_edge_nodes(MeshData mesh) {
  std::map<std::pair<Index, Index>, Index> nodes;
  for (const auto& [a, b] : shapes::edges_of(mesh)) {
    nodes[{a, b}] = static_cast<Index>(mesh.vertices.size());
    mesh.vertices.push_back(shapes::between(mesh.vertices[a], mesh.vertices[b]));
  }
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const std::vector<Index> corners = std::exchange(mesh.elements(dimension).nodes, {});
    std::vector<Index>& all = mesh.elements(dimension).nodes;
    for (auto first = corners.begin(); first != corners.end(); first += dimension + 1) {
      all.insert(all.end(), first, first + dimension + 1);
      for (int edge = 0; edge < dimension * (dimension + 1) / 2; ++edge) {
        all.push_back(
            nodes.at(std::minmax(first[edge_corners[edge][0]], first[edge_corners[edge][1]])));
      }
    }
  }
  mesh.order = 2;
  return mesh;
}

MeshData single_cell() {
  return {.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .cells = {{0, 1, 2, 3}}};
}

MeshData bouquet(Index count) {
  MeshData mesh{.vertices = {{0, 0, 0}, {0, 0, 1}}};
  for (Index i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    mesh.vertices.push_back({std::cos(angle), std::sin(angle), 0.5});
    mesh.cells.nodes.insert(mesh.cells.nodes.end(), {0, 1, 2 + i, 2 + (i + 1) % count});
  }
  return mesh;
}

MeshData chequered_cube(Index n) {
  return shapes::kuhn(n, [](Index i, Index j, Index k) { return (i + j + k) % 2 == 0; });
}

Point in_the_field(const Point& point) {
  const Point p = shapes::rotated(point);
  return {1000 * p.x + 512000, 1000 * p.y + 5712000, 1000 * p.z + 300};
}

Point typed(const Point& point, int decimals) {
  const auto rounded = [decimals](double value) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.*f", decimals, value);
    return std::strtod(text.data(), nullptr);
  };
  return {rounded(point.x), rounded(point.y), rounded(point.z)};
}

}  // namespace tetrefine::testing
