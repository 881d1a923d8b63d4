#pragma once

// A cloud's triangulation while it is built. Its points are in curve order, and are followed by
// the ghost: a vertex at infinity, joined to each face of the hull by a ghost cell. So a point
// beyond the hull is inserted like any other, and no finite helper can distort the hull.

#include "kernels/operations/delaunay/lost_walks.hpp"
#include "kernels/operations/insert/placed_points.hpp"
#include "kernels/rewrite/split.hpp"

namespace tetrefine::BACKEND {

/// A mesh of the points and the ghost, with one cell and its four ghost cells. `vertex_of` gets
/// the cell's corners.
/// @throws InvalidInput if the points span no volume.
[[nodiscard]] DeviceMesh start_triangulation(Device& device, Span<const Point> given,
                                             Span<const Index> curve, double merge_distance,
                                             Span<Index> vertex_of);

struct CloudPoints {
  Span<const Point> positions;
  /// For each place, itself once it is inserted, the point that it merged with, or `no_index`.
  Span<Index> vertex_of;

  [[nodiscard]] DEVICE Point position_at(Index place) const { return positions[place]; }
  [[nodiscard]] DEVICE Index vertex_at(Index place) const { return vertex_of[place]; }
  [[nodiscard]] HOST_DEVICE Index ghost() const { return static_cast<Index>(vertex_of.size()); }
};

/// The candidates' positions, and for each a cell in conflict with it, unless it has withdrawn.
struct CloudSeeds {
  Buffer<Point> positions;
  Buffer<Split> splits;
};

/// Walks each candidate towards its cell, and merges it if it finds an equal vertex.
[[nodiscard]] CloudSeeds locate_in_cloud(Device& device, const MeshView& mesh,
                                         const CloudPoints& points, InsertionQueue& queue,
                                         LostWalks& lost_walks);

/// The seeds come oldest first, and a young one with a huge cavity withdraws.
void grow_in_cloud(Device& device, const MeshView& mesh, Index ghost, const CloudSeeds& seeds,
                   const CavityPoolView& pool);

/// Merges each candidate that has a vertex within `distance`, and withdraws its cavity. The
/// nearest vertex is always one of the cavity's.
void merge_near_vertices(Device& device, const MeshView& mesh, const CloudPoints& points,
                         const QueueView& queue, Buckets& cavities, double distance);

/// Notes that the winners are vertices now, and returns them.
[[nodiscard]] Buffer<Index> mark_as_vertices(Device& device, const CloudPoints& points,
                                             const QueueView& queue, Span<const Index> winners);

/// Turns the triangulation into an ordinary mesh: takes out the ghost and its cells, numbers the
/// vertices in the order of the given points, and gives them their `fields`. Of equal points, the
/// first counts as inserted. The mesh is left with a journal from the points to its vertices.
[[nodiscard]] Receipts finish_triangulation(DeviceMesh& mesh, Span<const Point> given,
                                            Span<const Index> curve, Span<const Index> vertex_of,
                                            const Attributes& fields);

}  // namespace tetrefine::BACKEND
