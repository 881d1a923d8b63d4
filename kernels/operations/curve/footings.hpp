#pragma once

// Points to insert that lie on a curved surface, or between it and the facets. Each gets a vertex
// on the facets, its *footing*, which then lands: at the point, or above it so that the mesh holds
// it.

#include "kernels/operations/insert/tolerances.hpp"
#include "kernels/surface/surface.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

struct Footing {
  /// Among the given ones, or `no_index`.
  Index point = no_index;
  Index element = no_index;
  /// The least is the most central in its element.
  Index rank = 0;
  /// If not, the point is still to be inserted.
  bool is_point = false;
  Point foot{};
  /// Its position is where the vertex is to land.
  Peg peg{};
};

/// For each point, bit 1 if it is on a ridge edge, and bit 2 if on a facet. It is then meant to be
/// on the surface, wherever the facets go as other points land.
[[nodiscard]] Buffer<Byte> find_points_on_lining(DeviceMesh& mesh, const Tolerances& tolerances,
                                                 Span<const Point> points);

struct Footings {
  /// No element gets two, since thin triangles would fold as they land.
  Buffer<Footing> chosen;
  /// The points that have to wait for that reason.
  Buffer<Index> waiting;
  /// The elements that have three or more points, and better be halved first.
  Buffer<Index> crowded;
};

/// For the ridge edges if `dimension` is 1, and else for the facets. The mesh must be settled.
[[nodiscard]] Footings find_footings(DeviceMesh& mesh, int dimension, const Tolerances& tolerances,
                                     Span<const Point> points, Span<const Byte> was_on_lining,
                                     Span<const Index> listed);

/// For footings that have been inserted, as the vertices from `first_new` on. Pegs the surface to
/// them, writes the receipts of those that are points, and adds to the aims to land at.
void take_footings(DeviceMesh& mesh, Span<const Footing> footings,
                   Span<const PointReceipt> inserted, Index first_new, Span<PointReceipt> receipts,
                   Buffer<Point>& aims);

/// The points whose vertices are stranded have failed.
void fail_stranded_points(DeviceMesh& mesh, Span<const Point> points, Span<PointReceipt> receipts);

}  // namespace tetrefine::BACKEND
