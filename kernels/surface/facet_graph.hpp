#pragma once

// How the facets of a `Reference` hang together, while its shapes are being found.

#include "kernels/constraints/constraints_view.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/surface/reference.hpp"

namespace tetrefine::BACKEND {

/// Side `k` of facet `f` is joint `3 f + k`, and so is the corner that it starts at.
struct Joint {
  /// The same side as the only other facet on it has it, or `no_index`.
  Index other = no_index;
  /// Of the angle between their normals.
  float cosine = -1;
  bool is_flat = false;
  /// Whether tags change there, or it is a stored line.
  bool is_border = true;
  /// Whether the entity changes too.
  bool is_seam = true;
};

struct FacetGraph {
  ReferenceView reference;
  Span<const Joint> joints;

  [[nodiscard]] DEVICE static Index next(Index joint) {
    return joint % 3 == 2 ? joint - 2 : joint + 1;
  }
  [[nodiscard]] DEVICE Index vertex_at(Index corner) const {
    return reference.facets[corner / 3].corners.values[corner % 3];
  }
  [[nodiscard]] DEVICE Point point_at(Index corner) const {
    return reference.points[vertex_at(corner)];
  }
  [[nodiscard]] DEVICE Shape shape_at(Index joint) const {
    return reference.facets[joint / 3].shape;
  }

  /// Whether the facets on both sides have no shape yet, and may have the same.
  [[nodiscard]] DEVICE bool is_open(Index joint, double least_cosine) const {
    const Joint& j = joints[joint];
    return !j.is_border && j.cosine > least_cosine && shape_at(joint) == Shape::unknown &&
           shape_at(j.other) == Shape::unknown;
  }
};

/// The surface faces, each from the cell of the lower tag.
[[nodiscard]] Buffer<HalfFace> list_facets(DeviceMesh& whole);
/// These describe those faces. No bends are listed if all are straight but for rounding.
[[nodiscard]] Buffer<Facet> describe_facets(DeviceMesh& mesh, Span<const HalfFace> faces);
[[nodiscard]] Buffer<Point> measure_bends(Device& device, const MeshView& mesh,
                                          const ReferenceView& reference);
[[nodiscard]] Buffer<Joint> find_joints(DeviceMesh& mesh, const ConstraintsView& constraints,
                                        const ReferenceView& reference, Span<const HalfFace> faces,
                                        SimplexTableView table);

/// For each facet, the lowest that it is connected to across the joints that are flagged.
[[nodiscard]] Buffer<Index> connect_facets(Device& device, const FacetGraph& graph,
                                           Span<const Byte> is_joined);
/// The same for the corners round each vertex. Such a set is a *fan*.
[[nodiscard]] Buffer<Index> connect_corners(Device& device, const FacetGraph& graph,
                                            Span<const Byte> is_joined);

}  // namespace tetrefine::BACKEND
