#pragma once

// Curved surfaces. A *surface* is the boundary, an interface or a stored triangle. It consists of
// smooth *patches*, which meet in *ridges*; stored lines are ridges too.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine {

/// A surface that lies where an expression of x, y and z is 0.
struct ImplicitSurface {
  /// The name or number of a group of triangles, or of cells, which stands for their outer faces.
  std::string group;
  std::string expression;
};

/// Points in host memory, each near one patch.
struct SurfacePoints {
  std::span<Point> points;
  /// The `Tag::region` and the `Tag::entity` of the patch's stored triangles, or 0.
  std::span<const std::int32_t> groups;
  std::span<const std::int32_t> entities;
};

struct CurveOptions {
  /// If not, only `surfaces` are curved, and the rest keep their shape.
  bool curved = true;
  /// Triangles that meet at a larger angle, in degrees, have a ridge between them. By default it is
  /// 40, and 58 on what is exactly a cylinder, a cone or a sphere.
  std::optional<double> feature_angle;
  /// The largest gap that remeshing and sizes leave between a triangle and the surface. By default
  /// it is a thousandth of the diagonal of the mesh's box.
  std::optional<double> tolerance;
  std::vector<ImplicitSurface> surfaces;
  /// Moves each point to the nearest one on its patch, or leaves it on the recovered surface. The
  /// mesh keeps it, and calls it from within its steps, so it must not use the mesh.
  std::function<void(const SurfacePoints&)> project;
  StepOptions step;
};

/// How well a mesh follows its surfaces.
struct SurfaceFit {
  /// Whether any are curved: by `Mesh::curve`, by `Mesh::cut`, or by the nodes of a second-order
  /// mesh that has been remeshed. If not, only the last member is filled in.
  bool is_curved = false;
  std::size_t patches = 0;
  std::size_t ridges = 0;
  double tolerance = 0;
  /// Measured at four points of each triangle.
  double largest_gap = 0;
  /// The vertices that are short of their surface, since going on would crush a cell. Ascending.
  Array<Index> stranded_vertices;
  /// The edges at which a surface bends so gently that it may be a curved one's facets.
  std::size_t gentle_bends = 0;
};

struct CutOptions {
  /// Of the interface. The cells where the expression is negative go into the group NAME_inside,
  /// and the others into NAME_outside. By default it is the first of cut, cut2, ... that is free.
  std::optional<std::string> name;
  StepOptions step;
};

}  // namespace tetrefine
