#pragma once

#include <array>

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/operations/insert/tolerances.hpp"
#include "tetrefine/insert.hpp"

namespace tetrefine::BACKEND {

/// What a point waits for, in the order in which points are inserted, or else that it is done.
enum class Stage : Byte {
  /// It lies on an edge of an input surface.
  surface_edge,
  /// It lies inside a triangle of an input surface.
  surface_triangle,
  /// It is away from the surfaces.
  free,
  /// It found no valid split of its surface, and goes in with the free points.
  demoted,
  done,
};

/// Whether a point at `stage` is inserted in the pass of `pass`.
HOST_DEVICE inline bool takes_part(Stage stage, Stage pass) {
  return stage == pass || (stage == Stage::demoted && pass == Stage::free);
}

/// The part of a point's state that changes from round to round.
struct alignas(8) PointState {
  /// While it waits, the cell that holds it. When it is done, its vertex or `no_index`.
  Index place;
  Stage stage;
  /// For a point on a surface, the face of its cell that it lies on. When it is done, its status.
  Byte detail;
  /// For a free point that fracture has left well inside its cell, its `eccentricity`. Otherwise 0.
  std::uint16_t rank = 0;

  [[nodiscard]] HOST_DEVICE static PointState done(Index vertex, PointStatus status) {
    return {vertex, Stage::done, static_cast<Byte>(status)};
  }

  [[nodiscard]] DEVICE int face() const { return detail; }
  [[nodiscard]] DEVICE PointStatus status() const { return static_cast<PointStatus>(detail); }
  [[nodiscard]] DEVICE bool is_on_surface() const { return stage <= Stage::surface_triangle; }
  /// Those of its triangle, or else of its cell.
  [[nodiscard]] DEVICE Corners corners() const {
    return is_on_surface() ? corners_of_face(face()) : all_corners;
  }
};

/// Where in the input a point is. The points well inside one cell share theirs.
struct Origin {
  /// The cell, triangle or edge from whose vertices it takes its fields, in canonical order.
  Simplex carrier;
  double snap_distance;
};

struct PlacedPointsView {
  Span<const Index> ids;
  Span<Point> positions;
  Span<PointState> states;
  Span<Index> point_to_origin;
  Span<Origin> origins;
  Tolerances tolerances;

  [[nodiscard]] DEVICE Origin& origin(Index i) const { return origins[point_to_origin[i]]; }
  [[nodiscard]] DEVICE double snap_distance(Index i) const { return origin(i).snap_distance; }
};

/// See unused_vertices.hpp. Empty if no point falls on one.
struct UnusedVertices {
  /// For each given point, the one that it falls on, or `no_index`.
  Buffer<Index> matches;
  /// For each vertex, the first winner to ask for it, counted over all the rounds.
  Buffer<Index> takers;
  Index winners_so_far = 0;
};

/// The points of one insertion, in the order of their input cells, which keeps neighbours close.
struct PlacedPoints {
  /// Each point's position among the given ones. Ties between points go by it.
  Buffer<Index> ids;
  /// Where it goes. For a point outside, the nearest place on the mesh.
  Buffer<Point> positions;
  Buffer<PointState> states;
  Buffer<Index> point_to_origin;
  Buffer<Origin> origins;
  Tolerances tolerances;
  /// The points that were not well inside a cell. No others have moved, but to an unused vertex.
  Buffer<Index> doubtful;
  UnusedVertices unused;

  [[nodiscard]] size_t size() const { return ids.size(); }
  [[nodiscard]] PlacedPointsView view() {
    return {ids.view(),     positions.span(), states.span(), point_to_origin.span(),
            origins.span(), tolerances};
  }
};

struct Receipts {
  Buffer<PointReceipt> receipts;
  std::array<size_t, point_status_count> counts;
};

[[nodiscard]] Receipts count_statuses(Device& device, Buffer<PointReceipt> receipts);

/// Notes the vertices that stand for points, so that they stay when the mesh is improved or
/// coarsened.
void note_inserted(Device& device, Span<const PointState> states, Span<Index> fates);

/// What became of each of the given points, in their order.
[[nodiscard]] Receipts write_receipts(DeviceMesh& mesh, Span<const Point> given,
                                      PlacedPoints& points);

}  // namespace tetrefine::BACKEND
