#pragma once

// A cloud's triangulation while it is built. Its points are in curve order, and are followed by
// the ghost: a vertex at infinity, joined to each face of the hull by a ghost cell. So a point
// beyond the hull is inserted like any other, and no finite helper can distort the hull.

#include <optional>

#include "kernels/delaunay/cavities.hpp"

namespace tetrefine::BACKEND {

/// What is known of each point of the curve.
struct CloudPoints {
  /// Itself once it is inserted, the point that it merged with, or `no_index`.
  Span<Index> vertex_of;
  Span<Index> hints;
  Span<Byte> finished;

  [[nodiscard]] DEVICE static Point position_at(const MeshView& mesh, Index place) {
    return mesh.points[place];
  }
  [[nodiscard]] DEVICE Index vertex_at(Index place) const { return vertex_of[place]; }
  [[nodiscard]] DEVICE bool has_position(Index vertex) const { return vertex < vertex_of.size(); }
};

struct SiteBuffers {
  Buffer<Point> positions;
  Buffer<Split> splits;

  [[nodiscard]] Sites view() const { return {positions.view(), splits.view()}; }
};

/// Walks each candidate to a cell in conflict with it, or merges it with an equal vertex. They come
/// oldest first. One that needs more than `usual_steps` withdraws, unless it is among the oldest.
[[nodiscard]] SiteBuffers find_cloud_sites(Device& device, const MeshView& mesh,
                                           const CloudPoints& points, Span<const Index> candidates,
                                           size_t usual_steps);

/// Merges each candidate that has a vertex within `distance`, and withdraws its cavity. The
/// nearest vertex is always one of the cavity's.
void merge_near_vertices(Device& device, const MeshView& mesh, const CloudPoints& points,
                         Span<const Index> candidates, Buckets& cavities, double distance);

/// Notes that the winners are vertices now, and returns them.
[[nodiscard]] Buffer<Index> mark_as_vertices(Device& device, const CloudPoints& points,
                                             Span<const Index> candidates,
                                             Span<const Index> winners);

}  // namespace tetrefine::BACKEND
