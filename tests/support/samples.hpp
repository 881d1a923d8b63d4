#pragma once

// Small meshes with the features that real ones have.

#include "apps/shapes/shapes.hpp"

namespace tetrefine::testing {

[[nodiscard]] double linear_function(const Point& point);

/// Adds the point field "linear" (`linear_function` and z), the integer point field "label", and
/// the field "density" on the cells, triangles and lines.
[[nodiscard]] MeshData with_fields(MeshData mesh);

/// Kuhn-n, for an even n, with regions 1 and 2 on either side of x = 1/2. Stored triangles cover
/// the top (groups 10 and 11), the other sides (12) and the inner plane y = 1/2 (13). A line runs
/// up the main diagonal (20), and a point is at the origin (30).
[[nodiscard]] MeshData tagged_cube(Index n);
inline constexpr Index top_tag = 2;

/// The same with each vertex moved at random within the planes and lines that it is on.
[[nodiscard]] MeshData jittered_cube(Index n);

/// The same mesh with its vertices, its cells and each cell's corners in a random order.
[[nodiscard]] MeshData renumbered(const MeshData& mesh);

/// Kuhn-3, rotated, with flat cells such as a Delaunay mesh of a lattice has.
[[nodiscard]] MeshData cube_with_slivers();

/// Kuhn-n, for an even n, cut along z = 1/2 from x = 0 to x = 1/2.
[[nodiscard]] MeshData cracked_cube(Index n);

inline constexpr std::array<std::array<int, 2>, 6> edge_corners{
    {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}}};

/// Of second order, with a node in the middle of every edge. Add the fields afterwards.
[[nodiscard]] MeshData with_edge_nodes(MeshData mesh);

/// One cell.
[[nodiscard]] MeshData single_cell();

/// `count` cells round the edge from (0, 0, 0) to (0, 0, 1).
[[nodiscard]] MeshData bouquet(Index count);

/// Cubes like the black squares of a chess board, which touch only along edges and at corners.
[[nodiscard]] MeshData chequered_cube(Index n);

/// Rotated, scaled by 1000, and moved to where a UTM grid would have it.
[[nodiscard]] Point in_the_field(const Point& point);

/// As it would be typed with this many decimals.
[[nodiscard]] Point typed(const Point& point, int decimals);

}  // namespace tetrefine::testing
