#pragma once

// Meshes of the unit cube. Those that are more like real ones than Kuhn's are made by the engine,
// which is quick, and gives the same mesh on every back end.

#include <string>
#include <vector>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::bench {

/// Kuhn's cube with about `scale` times the cells of Kuhn-`n`.
[[nodiscard]] MeshData scaled_kuhn(Index n, double scale);

/// Gives Kuhn's cube a lower and an upper region, and each side a group of stored triangles.
[[nodiscard]] MeshData tagged_cube(MeshData cube);

/// About `cells` well-shaped, unstructured cells. Vertices and cells are numbered at random.
[[nodiscard]] MeshData shuffled_cube(const Context& context, double cells);

/// The size that gives about `cells` cells, in proportion to the distance from one point.
[[nodiscard]] std::string graded_size(double cells);

/// A mesh of that size. Its edges range over more than 1000 to 1.
[[nodiscard]] MeshData graded_cube(const Context& context, double cells);

/// Each is uniform in a cell that is chosen at random.
[[nodiscard]] std::vector<Point> points_in_cells(const MeshData& mesh, std::size_t count);

}  // namespace tetrefine::bench
