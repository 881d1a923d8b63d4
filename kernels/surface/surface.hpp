#pragma once

// Where the points of a curved mesh belong. It is recovered once, so it does not drift however
// often the mesh changes.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/search/box_tree.hpp"
#include "kernels/surface/reference.hpp"
#include "tetrefine/curve.hpp"

namespace tetrefine::BACKEND {

/// What the surfaces of a mesh have been asked to be.
struct SurfaceRequest {
  CurveOptions options{.curved = false};
  /// The interfaces that `Mesh::cut` has made. One along a field has no expression.
  std::vector<ImplicitSurface> cuts;

  /// If not, a surface only keeps the faces of a second-order mesh.
  [[nodiscard]] bool asks_for_any() const {
    return options.curved || !options.surfaces.empty() || !cuts.empty();
  }
};

/// A point that is to go onto a patch or a ridge.
struct Query {
  Point point{};
  /// `no_index` leaves it where it is.
  SurfacePart part = no_index;
  /// Of the element that it comes from. The way that this faces tells the sides of a thin part.
  double size = 0;
  Point facing{};
};

/// A facet, or with the last two corners alike a ridge edge.
struct Piece {
  Triangle corners;
  /// `no_index` for none at all, which fits.
  SurfacePart part = no_index;

  /// For a point on it, or near it.
  [[nodiscard]] DEVICE Query query(const Point& point) const {
    return {point, part, distance(corners.a, corners.b), normal(corners)};
  }
};

DEVICE inline Piece piece_of(const MeshView& mesh, const LiningView& lining, Index element) {
  const Simplex v = lining[element];
  if (v[0] == no_index) return {};
  return {mesh.triangle(v.with(2, v[2] == no_index ? v[1] : v[2])), lining.part_of(element)};
}

/// Makes a surface go through one more point. That fades to nothing within the radius.
struct Peg {
  Point position;
  Point lift;
  double radius;
  SurfacePart part;
};

struct Excerpt;

class Surface {
 public:
  /// The tags are those that the facets refer to.
  Surface(Device& device, SurfaceRequest request, Reference reference, std::vector<Tag> tags,
          double tolerance);

  [[nodiscard]] const SurfaceRequest& request() const { return request_; }
  [[nodiscard]] const Reference& reference() const { return reference_; }
  [[nodiscard]] const std::vector<Tag>& tags() const { return tags_; }
  /// See `CurveOptions::tolerance`. It is infinite unless the request asks for any surface.
  [[nodiscard]] double tolerance() const { return tolerance_; }

  /// An offset within rounding is exactly 0, and one within a plane along the axes stays in it.
  [[nodiscard]] Buffer<Touch> project(Span<const Query> queries) const;

  /// The facet or the arc of each, or `no_index`. On a plane it may be any of its facets.
  [[nodiscard]] Buffer<Index> find_nearest(Span<const Query> queries) const;

  /// Their lifts are from the surface as it is, and are overwritten.
  void add_pegs(Span<Peg> added);

  /// What it was made of, if it is only what a part needs of the whole's.
  std::shared_ptr<const Excerpt> excerpt;

 private:
  Device& device_;
  SurfaceRequest request_;
  Reference reference_;
  std::vector<Tag> tags_;
  double tolerance_;
  Buffer<Box> facet_boxes_;
  BoxTree facet_tree_;
  BoxTree arc_tree_;
  Buffer<Peg> pegs_;
  BoxTree peg_tree_;
};

}  // namespace tetrefine::BACKEND
