#pragma once

// How a vertex moves without leaving its patch or its ridge.

#include "kernels/constraints/surface_star.hpp"

namespace tetrefine::BACKEND {

/// The directions in which a vertex may go.
struct Leeway {
  bool is_along_axis = false;
  /// A ridge's direction or a patch's normal, of length 1. In a region it is 0.
  Point axis{};

  DEVICE Point operator()(const Point& direction) const {
    const Point along = dot(direction, axis) * axis;
    return is_along_axis ? along : direction - along;
  }
};

DEVICE inline Leeway leeway_of(const MeshView& mesh, const SurfaceStar& surface) {
  if (surface.lies_on() == LiesOn::region) return {};
  Point axis{};
  if (surface.lies_on() == LiesOn::ridge) {
    axis = mesh.points[surface.ridge_end(1)] - mesh.points[surface.ridge_end(0)];
    return {true, (1 / length(axis)) * axis};
  }
  for (int k = 0; k < surface.size(); ++k) {
    const Point its = normal(mesh.triangle(surface.face(k)));
    if (dot(its, its) > dot(axis, axis)) axis = its;
  }
  return {false, (1 / length(axis)) * axis};
}

/// Whether the twin of a vertex may go where its leader does.
DEVICE inline bool may_echo_move(const ConstraintsView& constraints, Index leader, Index its_cell,
                                 const SurfaceStar& surface, Index vertex, const Point& target) {
  HalfFace scratch[Star::capacity];
  const Star star(LoneThread{}, scratch, constraints.mesh, leader, its_cell);
  if (!constraints.may_move(vertex) || surface.lies_on() > SurfaceStar(constraints, star).lies_on())
    return false;
  const Point way = target - constraints.mesh.points[vertex];
  return length(leeway_of(constraints.mesh, surface)(way)) > 0.9 * length(way) &&
         surface.may_slide_to(constraints, target);
}

/// Of the carriers offered, the one that a point is deepest in. The moving vertex is its first.
struct Carrier {
  Simplex vertices{no_index, no_index, no_index, no_index};
  Four<double> weights{};
  double depth = -infinity;

  DEVICE void offer(const Simplex& other, const Four<double>& its) {
    double least = infinity;
    for (int k = 0; k < vertex_count_of(other); ++k) least = std::min(least, its[k]);
    if (least > depth) *this = {other, its, least};
  }

  /// Drops the negative weights of the other vertices, and returns the position that the rest give.
  /// That follows from the weights, not the other way, so that linear fields stay exact. As offsets
  /// from the vertex, it keeps any coordinate that the carrier's vertices share.
  DEVICE Point settle(const MeshView& mesh) {
    const Point from = mesh.points[vertices[0]];
    Point offset{};
    weights.set(0, 1);
    for (int k = 1; k < vertex_count_of(vertices); ++k) {
      weights.set(k, std::max(0.0, weights[k]));
      weights.set(0, weights[0] - weights[k]);
      offset = offset + weights[k] * (mesh.points[vertices[k]] - from);
    }
    return from + offset;
  }
};

/// For a vertex on a patch or a ridge.
DEVICE inline Carrier carrier_in_surface(const MeshView& mesh, const SurfaceStar& surface,
                                         Index vertex, const Point& point) {
  Carrier carrier;
  const Point from = mesh.points[vertex];
  for (int k = 0; k < 2 && surface.lies_on() == LiesOn::ridge; ++k) {
    const Point edge = mesh.points[surface.ridge_end(k)] - from;
    const double along = dot(point - from, edge) / dot(edge, edge);
    carrier.offer({vertex, surface.ridge_end(k), no_index, no_index}, {1 - along, along, 0, 0});
  }
  for (int k = 0; k < surface.size() && surface.lies_on() == LiesOn::patch; ++k) {
    const Point weights = weights_in_plane(mesh.triangle(surface.face(k)), point);
    carrier.offer(surface.face(k), {weights.x, weights.y, weights.z, 0});
  }
  return carrier;
}

}  // namespace tetrefine::BACKEND
