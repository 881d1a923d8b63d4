#pragma once

#include "kernels/geometry/vector.hpp"
#include "kernels/topology/cell.hpp"
#include "kernels/topology/edge_nodes.hpp"
#include "kernels/topology/frozen.hpp"
#include "kernels/topology/pinched_edges.hpp"
#include "kernels/topology/simplex_table.hpp"

namespace tetrefine::BACKEND {

/// Some listed cells, and then a range of cells.
struct CellSet {
  Span<const Index> listed;
  size_t first = 0;
  size_t last = 0;

  [[nodiscard]] static CellSet all(size_t count) { return {{}, 0, count}; }
  [[nodiscard]] size_t size() const { return listed.size() + last - first; }

  DEVICE Index operator[](Index i) const {
    return i < listed.size() ? listed[i] : static_cast<Index>(first + i - listed.size());
  }
};

/// What a kernel can ask of the mesh. It holds until the mesh is next rewritten.
struct MeshView {
  Span<const Point> points;
  Span<const Cell> cells;
  /// Empty if no cell is tagged.
  Span<const Index> tags;
  SimplexTableView triangles;
  SimplexTableView lines;
  PinchedEdgesView pinched_edges;
  EdgeNodesView edge_nodes;
  /// `Label::constraints`, which most steps do without.
  Span<const Index> constraints;
  FrozenView frozen;

  [[nodiscard]] DEVICE Tetrahedron tetrahedron(const Simplex& vertices) const {
    return {points[vertices[0]], points[vertices[1]], points[vertices[2]], points[vertices[3]]};
  }

  [[nodiscard]] DEVICE Tetrahedron tetrahedron(Index cell) const {
    return tetrahedron(Simplex(cells[cell].vertices));
  }

  [[nodiscard]] DEVICE Triangle triangle(const Simplex& vertices) const {
    return {points[vertices[0]], points[vertices[1]], points[vertices[2]]};
  }

  DEVICE void prefetch_point(Index vertex) const {
    prefetch(&points[vertex].x);
    prefetch(&points[vertex].z);
  }

  DEVICE void prefetch_neighbours(const Cell& cell) const {
    for (const HalfFace next : cell.neighbours.values) {
      if (next != no_index) prefetch(&cells[cell_of(next)]);
    }
  }

  [[nodiscard]] HOST_DEVICE Index nodes_per_cell() const { return edge_nodes.empty() ? 4 : 10; }

  /// The corners come first, and then the nodes on the edges.
  [[nodiscard]] DEVICE Index node_of(Index cell, int k) const {
    const Simplex vertices = cells[cell].vertices;
    return k < 4 ? vertices[k] : edge_nodes.node_on(subsimplex(vertices, corners_of_edge(k - 4)));
  }

  [[nodiscard]] DEVICE Index tag_of(Index cell) const { return tags.empty() ? 0 : tags[cell]; }

  /// Where an edge is split. In a second-order mesh, that is at its node.
  [[nodiscard]] DEVICE Point midpoint(const Simplex& edge) const {
    if (!edge_nodes.empty()) return points[edge_nodes.node_on(edge)];
    return 0.5 * (points[edge[0]] + points[edge[1]]);
  }

  [[nodiscard]] DEVICE Simplex vertices_of(HalfFace face) const {
    return face_vertices(cells[cell_of(face)].vertices, face_of(face));
  }

  [[nodiscard]] DEVICE HalfFace across(HalfFace face) const {
    return cells[cell_of(face)].neighbours.values[face_of(face)];
  }

  /// Whether the face is on the boundary, between regions, or a stored triangle.
  [[nodiscard]] DEVICE bool is_surface(HalfFace face) const {
    return is_surface(face, across(face));
  }

  [[nodiscard]] DEVICE bool is_surface(HalfFace face, HalfFace other) const {
    if (other == no_index) return true;
    if (!tags.empty() && tags[cell_of(face)] != tags[cell_of(other)]) return true;
    return !triangles.slots.empty() && triangles.contains(sorted(vertices_of(face)));
  }
};

}  // namespace tetrefine::BACKEND
