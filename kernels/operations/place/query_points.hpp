#pragma once

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/operations/insert/tolerances.hpp"

namespace tetrefine::BACKEND {

/// Points that are to be found in a mesh, and the distances that count as near.
///
/// Signs are exact at any scale, but the distances and weights of a tiny mesh underflow. So this
/// scales such a mesh up until it is next settled, by a power of two, which changes no digit.
class QueryPoints {
 public:
  QueryPoints(DeviceMesh& mesh, Span<const Point> given, std::optional<double> snap_distance);

  /// These are at the mesh's new scale.
  [[nodiscard]] Span<const Point> view() const { return points_; }
  [[nodiscard]] const Box& bounds() const { return bounds_; }
  [[nodiscard]] const Tolerances& tolerances() const { return *tolerances_; }

  [[nodiscard]] bool has_unused_vertices() const { return has_unused_vertices_; }
  /// The vertices that are corners of no cell.
  [[nodiscard]] Buffer<Index> unused_vertices(Device& device) const;

 private:
  /// For each vertex, whether it is a corner of a cell.
  Buffer<Byte> is_used_;
  bool has_unused_vertices_ = false;
  Box bounds_;
  Span<const Point> points_;
  Buffer<Point> copy_;
  std::optional<Tolerances> tolerances_;
};

}  // namespace tetrefine::BACKEND
