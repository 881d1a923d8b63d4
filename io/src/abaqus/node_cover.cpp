#include "abaqus/node_cover.hpp"

#include <map>
#include <set>
#include <utility>

namespace tetrefine::io::abaqus {
namespace {

using Line = std::array<Index, 3>;

Line edge_of(const TriangleNodes& nodes, std::size_t edge) {
  const auto [low, high] = std::minmax(nodes[edge], nodes[(edge + 1) % 3]);
  return {low, high, nodes[edge + 3]};
}

bool holds_all(const std::vector<bool>& is_member, std::span<const Index> nodes) {
  return std::ranges::all_of(nodes,
                             [&](Index node) { return node == no_index || is_member[node]; });
}

std::vector<Index> find_uncovered(std::vector<bool> is_left, const Cover& cover) {
  const auto remove = [&](std::span<const Index> nodes) {
    for (const Index node : nodes) {
      if (node != no_index) is_left[node] = false;
    }
  };
  for (const TriangleNodes& triangle : cover.triangles) remove(triangle);
  for (const Line& line : cover.lines) remove(line);
  std::vector<Index> left;
  for (Index node = 0; node < is_left.size(); ++node) {
    if (is_left[node]) left.push_back(node);
  }
  return left;
}

}  // namespace

CoverFinder::CoverFinder(const MeshData& mesh, const CellFaces& faces)
    : mesh_(mesh), node_depths_(mesh.vertices.size(), Depth::unused) {
  std::set<const CellFace*> stored;
  for (std::size_t i = 0; i < mesh.triangles.nodes.size(); i += mesh.nodes_per_element(2)) {
    if (const auto sides = faces.with(&mesh.triangles.nodes[i]); !sides.empty())
      stored.insert(sides.data());
  }
  faces.for_each([&](CellFaces::Sides sides) {
    const bool parts_regions =
        mesh.cells.tags[sides.front().cell] != mesh.cells.tags[sides.back().cell];
    const Depth depth = sides.size() == 1 ? Depth::boundary
                        : parts_regions || stored.contains(sides.data()) ? Depth::interface : Depth::inside;
    faces_.push_back({outward_nodes(mesh, sides[0].cell, sides[0].side), depth});
    for (const Index node : std::span(faces_.back().nodes).first(3)) {
      Depth& least = node_depths_[node];
      if (least == Depth::unused || depth < least) least = depth;
    }
  });
}

CoverFinder::Depth CoverFinder::deepest(const std::vector<bool>& is_member) const {
  Depth depth = Depth::unused;
  for (std::size_t node = 0; node < is_member.size(); ++node) {
    if (is_member[node]) depth = std::max(depth, node_depths_[node]);
  }
  return depth;
}

/// A cell with all its corners on a surface proves nothing. The set must hold a cell that reaches
/// inside, or be the nodes of whole regions.
bool CoverFinder::fills_volume(const std::vector<bool>& is_member) const {
  const std::size_t size = mesh_.nodes_per_element(3), count = mesh_.element_count(3);
  const auto nodes_of = [&](std::size_t cell) {
    return std::span(mesh_.cells.nodes).subspan(cell * size, size);
  };
  const auto is_inside = [&](Index node) { return node_depths_[node] == Depth::inside; };
  std::set<Index> partial_tags;
  for (std::size_t cell = 0; cell < count; ++cell) {
    if (!holds_all(is_member, nodes_of(cell))) {
      partial_tags.insert(mesh_.cells.tags[cell]);
    } else if (std::ranges::any_of(nodes_of(cell), is_inside)) {
      return true;
    }
  }
  std::vector<bool> is_left = is_member;
  for (std::size_t cell = 0; cell < count; ++cell) {
    if (partial_tags.contains(mesh_.cells.tags[cell])) continue;
    for (const Index node : nodes_of(cell)) is_left[node] = false;
  }
  return is_left != is_member && deepest(is_left) == Depth::unused;
}

Cover CoverFinder::find(const std::vector<bool>& is_member, int max_dimension) const {
  if (max_dimension == 3 && fills_volume(is_member)) return {.is_volume = true};
  Cover cover;
  const Depth depth = max_dimension == 0 ? Depth::unused : deepest(is_member);
  std::map<Line, bool> is_on_triangle;
  for (const Face& face : faces_) {
    if (face.depth > depth) continue;
    const bool is_covered = max_dimension >= 2 && holds_all(is_member, face.nodes);
    if (is_covered) cover.triangles.push_back(face.nodes);
    for (std::size_t edge = 0; edge < 3; ++edge) {
      const Line line = edge_of(face.nodes, edge);
      if (holds_all(is_member, line)) is_on_triangle[line] |= is_covered;
    }
  }
  for (const auto& [line, is_covered] : is_on_triangle) {
    if (!is_covered) cover.lines.push_back(line);
  }
  cover.points = find_uncovered(is_member, cover);
  return cover;
}

}  // namespace tetrefine::io::abaqus
