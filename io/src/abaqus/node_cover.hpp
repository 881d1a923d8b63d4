#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/cell_faces.hpp"

namespace tetrefine::io::abaqus {

/// The elements whose nodes make up a node set. Splitting them makes the set grow.
struct Cover {
  /// The set fills a volume, and has no elements here.
  bool is_volume = false;
  std::vector<TriangleNodes> triangles;
  /// The ends, then the middle or `no_index`.
  std::vector<std::array<Index, 3>> lines;
  std::vector<Index> points;
};

/// Finds what node sets cover.
///
/// Nodes and faces have a depth: on the boundary, on an interface or stored triangle, or inside.
/// A set covers a face or edge that has all its nodes in the set and lies no deeper than the set's
/// deepest node. So a chord between two nodes of a boundary set does not count.
class CoverFinder {
 public:
  CoverFinder(const MeshData& mesh, const CellFaces& faces);

  /// Uses no elements above the dimension.
  [[nodiscard]] Cover find(const std::vector<bool>& is_member, int max_dimension) const;

 private:
  enum class Depth : std::uint8_t { unused, boundary, interface, inside };
  struct Face {
    TriangleNodes nodes;
    Depth depth;
  };

  [[nodiscard]] bool fills_volume(const std::vector<bool>& is_member) const;
  [[nodiscard]] Depth deepest(const std::vector<bool>& is_member) const;

  const MeshData& mesh_;
  std::vector<Face> faces_;
  std::vector<Depth> node_depths_;
};

}  // namespace tetrefine::io::abaqus
