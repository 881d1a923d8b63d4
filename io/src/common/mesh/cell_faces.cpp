#include "common/mesh/cell_faces.hpp"

#include <utility>

#include "common/mesh/mesh_queries.hpp"

namespace tetrefine::io {
namespace {

/// Outward, for a positive cell.
constexpr std::array<TriangleNodes, 4> side_to_nodes{
    {{0, 2, 1, 6, 5, 4}, {0, 1, 3, 4, 8, 7}, {1, 2, 3, 5, 9, 8}, {0, 3, 2, 7, 9, 6}}};

bool is_negative(const MeshData& mesh, const Index* nodes) {
  const auto edge = [&](int corner) {
    const Point from = mesh.vertices[nodes[0]], to = mesh.vertices[nodes[corner]];
    return Point{to.x - from.x, to.y - from.y, to.z - from.z};
  };
  const Point a = edge(1), b = edge(2), c = edge(3);
  return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
             a.z * (b.x * c.y - b.y * c.x) <
         0;
}

std::array<Index, 3> ascending(Index a, Index b, Index c) {
  if (a > b) std::swap(a, b);
  if (b > c) std::swap(b, c);
  if (a > b) std::swap(a, b);
  return {a, b, c};
}

constexpr auto by_corners = [](const CellFace& a, const CellFace& b) {
  return a.corners < b.corners;
};

}  // namespace

TriangleNodes outward_nodes(const MeshData& mesh, Index cell, unsigned side) {
  const Index* nodes = element_nodes(mesh, 3, cell).data();
  TriangleNodes face;
  for (std::size_t i = 0; i < face.size(); ++i) {
    face[i] = i < mesh.nodes_per_element(2) ? nodes[side_to_nodes[side][i]] : no_index;
  }
  if (is_negative(mesh, nodes)) {
    std::swap(face[1], face[2]);
    std::swap(face[3], face[5]);
  }
  return face;
}

bool turn_alike(const Index* first, const Index* second, std::size_t corners) {
  const auto start =
      static_cast<std::size_t>(std::find(second, second + corners, first[0]) - second);
  return second[(start + 1) % corners] == first[1];
}

CellFaces::CellFaces(const MeshData& mesh, const std::vector<bool>& is_chosen) {
  const std::size_t count = mesh.element_count(3);
  for (Index cell = 0; cell < count; ++cell) {
    const Index* nodes = element_nodes(mesh, 3, cell).data();
    for (unsigned side = 0; side < 4; ++side) {
      const TriangleNodes& local = side_to_nodes[side];
      const Index a = nodes[local[0]], b = nodes[local[1]], c = nodes[local[2]];
      if (is_chosen[a] && is_chosen[b] && is_chosen[c]) {
        faces_.push_back({ascending(a, b, c), cell, side});
      }
    }
  }
  std::stable_sort(faces_.begin(), faces_.end(), by_corners);
}

CellFaces::Sides CellFaces::with(const Index* corners) const {
  const CellFace key{ascending(corners[0], corners[1], corners[2]), 0, 0};
  const auto [first, last] = std::equal_range(faces_.begin(), faces_.end(), key, by_corners);
  return {first, last};
}

}  // namespace tetrefine::io
