#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "common/files/limits.hpp"
#include "common/mesh/incidence.hpp"
#include "common/sets/faces.hpp"
#include "common/sets/surface_cover.hpp"

namespace tetrefine::io {

/// The elements whose nodes make up a node set. Splitting them makes the set grow.
struct Cover {
  std::vector<Index> cells;
  std::vector<FaceNodes> faces;
  std::vector<LineNodes> lines;
  std::vector<Index> points;

  [[nodiscard]] bool can_grow() const { return !cells.empty() || !faces.empty() || !lines.empty(); }
};

/// Finds what node sets cover.
///
/// Nodes and faces have a depth: on the boundary, on an interface or stored triangle, or inside.
/// A set covers a face or edge that has all its nodes in the set and lies no deeper than the set's
/// deepest node. So a chord between two nodes of a boundary set does not count, nor does what
/// `cover_surface` rules out.
/// Of other solids than the tetrahedra, it covers only faces on the boundary.
/// Only the surroundings of a set are looked at: a deck may have a set for every node.
class CoverFinder {
 public:
  CoverFinder(const MeshData& mesh, const SolidFaces& faces, Allowance& allowance);

  /// These take ascending nodes. Those of a plate that is one cell thick are its two sides, unless
  /// they are known to stand for a solid.
  [[nodiscard]] bool fills_volume(std::span<const Index> members, bool is_solid);
  /// With the corners of the faces that have a member on every edge.
  [[nodiscard]] std::vector<Index> with_corners(std::span<const Index> members);
  /// Uses no elements above the dimension. With cells, the depth does not count.
  [[nodiscard]] Cover find(std::span<const Index> members, int max_dimension);

 private:
  enum class Depth : std::uint8_t { unused, boundary, interface, inside };
  struct Face {
    TriangleNodes nodes;
    Depth depth;
  };

  /// Ascending and distinct.
  [[nodiscard]] std::vector<Index> around(std::span<const Index> nodes, const Incidence& incidence);
  [[nodiscard]] bool holds_all(std::span<const Index> nodes) const;
  [[nodiscard]] Depth deepest(std::span<const Index> nodes) const;
  void mark(std::span<const Index> members, bool value);
  [[nodiscard]] std::vector<Index> held_cells(std::span<const Index> members);
  [[nodiscard]] bool is_on_held_cell(const TriangleNodes& face) const;
  [[nodiscard]] std::vector<TriangleNodes> faces_around(std::span<const Index> members,
                                                        Depth depth);
  [[nodiscard]] bool are_opposite_sides(std::span<const Index> members);
  [[nodiscard]] bool are_nodes_of_prisms(std::span<const Index> members);
  void add_other_faces(std::span<const Index> members, Cover& cover, std::vector<Index>& covered);

  const MeshData& mesh_;
  const SolidFaces& solid_faces_;
  Allowance& allowance_;
  std::vector<Face> faces_;
  std::vector<Depth> node_depths_;
  Incidence faces_by_node_, cells_by_first_node_;
  std::map<Index, std::size_t> tag_to_cell_count_;
  /// All false between calls.
  std::vector<bool> is_member_;
};

}  // namespace tetrefine::io
