#include "common/sets/node_cover.hpp"

#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "common/mesh/mesh_queries.hpp"

namespace tetrefine::io {
namespace {

/// Those of the ascending members that are not among the nodes.
std::vector<Index> without(std::span<const Index> members, std::vector<Index> nodes) {
  std::ranges::sort(nodes);
  std::vector<Index> left;
  std::ranges::set_difference(members, nodes, std::back_inserter(left));
  return left;
}

}  // namespace

CoverFinder::CoverFinder(const MeshData& mesh, const SolidFaces& solid_faces, Allowance& allowance)
    : mesh_(mesh),
      solid_faces_(solid_faces),
      allowance_(allowance),
      node_depths_(mesh.vertices.size(), Depth::unused),
      is_member_(mesh.vertices.size()) {
  const CellFaces& faces = solid_faces.of_cells();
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
  faces_by_node_ = Incidence(mesh.vertices.size(), faces_.size(), [&](Index face) {
    return std::span(faces_[face].nodes).first(mesh.nodes_per_element(2));
  });
  cells_by_first_node_ = Incidence(mesh.vertices.size(), mesh.element_count(3), [&](Index cell) {
    return element_nodes(mesh_, 3, cell).first(1);
  });
  for (const Index tag : mesh.cells.tags) ++tag_to_cell_count_[tag];
}

std::vector<Index> CoverFinder::around(std::span<const Index> nodes, const Incidence& incidence) {
  std::vector<Index> found;
  for (const Index node : nodes) {
    allowance_.spend(incidence.of(node).size(), 16, "its node sets");
    std::ranges::copy(incidence.of(node), std::back_inserter(found));
  }
  sort_distinct(found);
  return found;
}

bool CoverFinder::holds_all(std::span<const Index> nodes) const {
  return std::ranges::all_of(nodes,
                             [&](Index node) { return node == no_index || is_member_[node]; });
}

CoverFinder::Depth CoverFinder::deepest(std::span<const Index> nodes) const {
  Depth depth = Depth::unused;
  for (const Index node : nodes) depth = std::max(depth, node_depths_[node]);
  return depth;
}

void CoverFinder::mark(std::span<const Index> members, bool value) {
  for (const Index node : members) is_member_[node] = value;
}

std::vector<Index> CoverFinder::held_cells(std::span<const Index> members) {
  std::vector<Index> cells = around(members, cells_by_first_node_);
  mark(members, true);
  std::erase_if(cells, [&](Index cell) { return !holds_all(element_nodes(mesh_, 3, cell)); });
  mark(members, false);
  return cells;
}

bool CoverFinder::is_on_held_cell(const TriangleNodes& face) const {
  return std::ranges::any_of(solid_faces_.of_cells().with(face.data()), [&](const CellFace& side) {
    return holds_all(element_nodes(mesh_, 3, side.cell));
  });
}

/// Of the other solids, only first-order prisms are ever divided.
bool CoverFinder::are_nodes_of_prisms(std::span<const Index> members) {
  std::vector<Index> in_prisms;
  mark(members, true);
  for (const Index member : members) {
    const std::span<const SolidFaces::Entry> entries = solid_faces_.others_from(member);
    allowance_.spend(entries.size(), 16, "its node sets");
    for (const auto& [key, side] : entries) {
      const std::span<const Index> nodes = element_nodes(mesh_, side.block, side.cell);
      if (side.side == 0 && nodes.size() == 6 && holds_all(nodes))
        std::ranges::copy(nodes, std::back_inserter(in_prisms));
    }
  }
  mark(members, false);
  return !in_prisms.empty() && without(members, std::move(in_prisms)).empty();
}

std::vector<TriangleNodes> CoverFinder::faces_around(std::span<const Index> members, Depth depth) {
  std::vector<TriangleNodes> faces;
  for (const Index face : around(members, faces_by_node_)) {
    if (faces_[face].depth <= depth) faces.push_back(faces_[face].nodes);
  }
  return faces;
}

std::vector<Index> CoverFinder::with_corners(std::span<const Index> members) {
  std::vector<Index> nodes(members.begin(), members.end());
  if (mesh_.order == 1) return nodes;
  mark(members, true);
  for (const TriangleNodes& face : faces_around(members, Depth::interface)) {
    if (holds_all(std::span(face).last(3))) nodes.insert(nodes.end(), face.begin(), face.end());
  }
  mark(members, false);
  sort_distinct(nodes);
  return nodes;
}

bool CoverFinder::are_opposite_sides(std::span<const Index> members) {
  if (deepest(members) == Depth::inside) return false;
  const std::vector<TriangleNodes> faces = faces_around(members, deepest(members));
  mark(members, true);
  const bool skips_walls = cover_surface(mesh_.vertices, faces, is_member_, true).skips_walls;
  mark(members, false);
  return skips_walls;
}

/// A cell with all its corners on a surface proves nothing. The set must hold a cell that reaches
/// inside, or be the nodes of whole regions.
bool CoverFinder::fills_volume(std::span<const Index> members, bool is_solid) {
  if (are_nodes_of_prisms(members)) return true;
  if (!is_solid && are_opposite_sides(members)) return false;
  if (members.size() == mesh_.vertices.size()) return true;
  std::map<Index, std::vector<Index>> tag_to_held_cells;
  for (const Index cell : held_cells(members)) {
    if (deepest(element_nodes(mesh_, 3, cell)) == Depth::inside) return true;
    tag_to_held_cells[mesh_.cells.tags[cell]].push_back(cell);
  }
  std::vector<Index> in_regions;
  for (const auto& [tag, cells] : tag_to_held_cells) {
    if (cells.size() < tag_to_cell_count_[tag]) continue;
    for (const Index cell : cells)
      std::ranges::copy(element_nodes(mesh_, 3, cell), std::back_inserter(in_regions));
  }
  return !in_regions.empty() && deepest(without(members, in_regions)) == Depth::unused;
}

void CoverFinder::add_other_faces(std::span<const Index> members, Cover& cover,
                                  std::vector<Index>& covered) {
  for (const Index member : members) {
    const std::span<const SolidFaces::Entry> entries = solid_faces_.others_from(member);
    allowance_.spend(entries.size(), 16, "its node sets");
    for (const SolidFaces::Entry& entry : entries) {
      const FaceNodes face = outward_face(mesh_, entry.side);
      if (!holds_all(face.all()) || solid_faces_.with(face.corners()).size() > 1) continue;
      cover.faces.push_back(face);
      std::ranges::copy(face.all(), std::back_inserter(covered));
    }
  }
}

Cover CoverFinder::find(std::span<const Index> members, int max_dimension) {
  Cover cover;
  const bool has_cells = max_dimension == 3;
  if (has_cells) cover.cells = held_cells(members);
  const Depth depth = has_cells            ? Depth::inside
                      : max_dimension == 0 ? Depth::unused
                                           : deepest(members);
  mark(members, true);
  std::vector<TriangleNodes> faces = faces_around(members, depth);
  SurfaceCover surface = cover_surface(mesh_.vertices, faces, is_member_, max_dimension >= 2);
  std::vector<Index> covered;
  for (const Index cell : cover.cells)
    std::ranges::copy(element_nodes(mesh_, 3, cell), std::back_inserter(covered));
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (!surface.is_covered[i] || (has_cells && is_on_held_cell(faces[i]))) continue;
    cover.faces.push_back({.size = mesh_.nodes_per_element(2)});
    std::ranges::copy(faces[i], cover.faces.back().nodes.begin());
    covered.insert(covered.end(), faces[i].begin(), faces[i].end());
  }
  if (max_dimension >= 2) add_other_faces(members, cover, covered);
  mark(members, false);
  cover.lines = std::move(surface.lines);
  for (const LineNodes& line : cover.lines) covered.insert(covered.end(), line.begin(), line.end());
  cover.points = without(members, std::move(covered));
  return cover;
}

}  // namespace tetrefine::io
