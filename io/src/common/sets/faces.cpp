#include "common/sets/faces.hpp"

#include <algorithm>

#include "common/mesh/mesh_queries.hpp"

namespace tetrefine::io {
namespace {

/// The corners of S1, S2 and so on, turning outward.
std::span<const std::string_view> faces_of(CellShape shape) {
  static constexpr std::array<std::string_view, 4> tetrahedron{"021", "013", "123", "032"};
  static constexpr std::array<std::string_view, 5> pyramid{"0321", "014", "124", "234", "304"};
  static constexpr std::array<std::string_view, 5> prism{"021", "345", "0143", "1254", "2035"};
  static constexpr std::array<std::string_view, 6> hexahedron{"0321", "4567", "0154",
                                                              "1265", "2376", "3047"};
  if (shape == CellShape::pyramid) return pyramid;
  if (shape == CellShape::prism) return prism;
  if (shape == CellShape::hexahedron) return hexahedron;
  return tetrahedron;
}

/// The part with these corners, and with the nodes between them that the element has.
FaceNodes part_of(const MeshData& mesh, int block, Index element, std::string_view corners) {
  const std::span<const Index> nodes = element_nodes(mesh, block, element);
  FaceNodes part{corners.size() == 4 ? CellShape::quadrangle
                                     : simplex_shape(static_cast<int>(corners.size()) - 1)};
  for (const unsigned own :
       std::span(facts_of(part.shape).nodes).first(facts_of(part.shape).with_faces)) {
    unsigned set = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) set |= (own >> i & 1) << (corners[i] - '0');
    const std::size_t place = facts_of(shape_of(mesh, block)).place_of(set);
    if (place < nodes.size()) part.nodes.at(part.size++) = nodes[place];
  }
  return part;
}

}  // namespace

FaceKey key_of(std::span<const Index> corners) {
  FaceKey key{no_index, no_index, no_index, no_index};
  std::ranges::copy(corners, key.begin());
  std::ranges::sort(key);
  return key;
}

unsigned face_count(CellShape shape) { return static_cast<unsigned>(faces_of(shape).size()); }

FaceNodes outward_face(const MeshData& mesh, const Side& side) {
  if (side.block != 3)
    return part_of(mesh, side.block, side.cell, faces_of(shape_of(mesh, side.block))[side.side]);
  FaceNodes face{.size = mesh.nodes_per_element(2)};
  std::ranges::copy(outward_nodes(mesh, side.cell, side.side), face.nodes.begin());
  return face;
}

FaceNodes shell_side(const MeshData& mesh, int block, Index shell, bool is_top) {
  if (shape_of(mesh, block) == CellShape::triangle)
    return part_of(mesh, block, shell, is_top ? "012" : "021");
  return part_of(mesh, block, shell, is_top ? "0123" : "0321");
}

FaceNodes shell_edge(const MeshData& mesh, int block, Index shell, unsigned corner) {
  const std::string_view round = shape_of(mesh, block) == CellShape::triangle ? "0120" : "01230";
  return part_of(mesh, block, shell, round.substr(corner, 2));
}

SolidFaces::SolidFaces(const MeshData& mesh, const std::vector<bool>& is_chosen)
    : cells_(mesh, is_chosen) {
  for (const int block : blocks_in(mesh, {3})) {
    if (block == 3) continue;
    for (Index cell = 0; cell < count_of(mesh, block); ++cell) {
      for (unsigned side = 0; side < face_count(shape_of(mesh, block)); ++side) {
        const FaceNodes face = outward_face(mesh, {block, cell, side});
        if (std::ranges::all_of(face.corners(), [&](Index node) { return is_chosen[node]; }))
          others_.push_back({key_of(face.corners()), {block, cell, side}});
      }
    }
  }
  std::ranges::stable_sort(others_, {}, &Entry::key);
}

std::vector<Side> SolidFaces::with(std::span<const Index> corners) const {
  std::vector<Side> sides;
  if (corners.size() == 3) {
    for (const CellFace& face : cells_.with(corners.data()))
      sides.push_back({3, face.cell, face.side});
  }
  const auto [first, last] =
      std::equal_range(others_.begin(), others_.end(), Entry{key_of(corners)},
                       [](const Entry& a, const Entry& b) { return a.key < b.key; });
  for (auto entry = first; entry != last; ++entry) sides.push_back(entry->side);
  return sides;
}

std::span<const SolidFaces::Entry> SolidFaces::others_from(Index vertex) const {
  const auto [first, last] =
      std::equal_range(others_.begin(), others_.end(), Entry{{vertex}},
                       [](const Entry& a, const Entry& b) { return a.key[0] < b.key[0]; });
  return {first, last};
}

}  // namespace tetrefine::io
