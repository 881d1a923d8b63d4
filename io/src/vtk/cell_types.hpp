#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "common/mesh/shapes.hpp"

namespace tetrefine::io::vtk {

/// The numbers that the file formats fix.
enum CellCode {
  vtk_vertex = 1,
  vtk_poly_vertex = 2,
  vtk_line = 3,
  vtk_poly_line = 4,
  vtk_triangle = 5,
  vtk_polygon = 7,
  vtk_pixel = 8,
  vtk_quad = 9,
  vtk_tetra = 10,
  vtk_voxel = 11,
  vtk_hexahedron = 12,
  vtk_wedge = 13,
  vtk_pyramid = 14,
  vtk_pentagonal_prism = 15,
  vtk_hexagonal_prism = 16,
  vtk_quadratic_edge = 21,
  vtk_quadratic_triangle = 22,
  vtk_quadratic_quad = 23,
  vtk_quadratic_tetra = 24,
  vtk_quadratic_hexahedron = 25,
  vtk_quadratic_wedge = 26,
  vtk_quadratic_pyramid = 27,
  vtk_biquadratic_quad = 28,
  vtk_triquadratic_hexahedron = 29,
  vtk_quadratic_linear_wedge = 31,
  vtk_biquadratic_quadratic_wedge = 32,
  vtk_biquadratic_quadratic_hexahedron = 33,
  vtk_triquadratic_pyramid = 37,
  vtk_polyhedron = 42,
  vtk_lagrange_curve = 68,
  vtk_lagrange_triangle = 69,
  vtk_lagrange_quadrilateral = 70,
  vtk_lagrange_tetrahedron = 71,
  vtk_lagrange_hexahedron = 72,
  vtk_lagrange_wedge = 73,
};

struct CellType {
  int code;
  CellShape shape;
  std::size_t node_count;
};

inline constexpr auto cell_types = std::to_array<CellType>({
    {vtk_line, CellShape::line, 2},
    {vtk_quadratic_edge, CellShape::line, 3},
    {vtk_triangle, CellShape::triangle, 3},
    {vtk_quadratic_triangle, CellShape::triangle, 6},
    {vtk_tetra, CellShape::tetrahedron, 4},
    {vtk_quadratic_tetra, CellShape::tetrahedron, 10},
    {vtk_quad, CellShape::quadrangle, 4},
    {vtk_quadratic_quad, CellShape::quadrangle, 8},
    {vtk_biquadratic_quad, CellShape::quadrangle, 9},
    {vtk_pyramid, CellShape::pyramid, 5},
    {vtk_quadratic_pyramid, CellShape::pyramid, 13},
    {vtk_wedge, CellShape::prism, 6},
    {vtk_quadratic_wedge, CellShape::prism, 15},
    {vtk_biquadratic_quadratic_wedge, CellShape::prism, 18},
    {vtk_hexahedron, CellShape::hexahedron, 8},
    {vtk_quadratic_hexahedron, CellShape::hexahedron, 20},
    {vtk_triquadratic_hexahedron, CellShape::hexahedron, 27},
    // These are only read.
    {vtk_pixel, CellShape::quadrangle, 4},
    {vtk_voxel, CellShape::hexahedron, 8},
});

inline constexpr NodeOrder voxel_order{CellShape::hexahedron, "0 1 3 2 4 5 7 6"};
inline constexpr NodeOrder pixel_order{CellShape::quadrangle, "0 1 3 2"};

struct CellKind {
  int dimension = 0;
  /// Whether the cell has as many nodes as its type asks for.
  bool is_complete = true;
  /// The noun for a cell that a mesh cannot hold.
  std::string_view other_shape;
  /// Null for those, and for a point, line, triangle or tetrahedron.
  const CellType* type = nullptr;
};

constexpr std::string_view name_other_shape(int type) {
  switch (type) {
    case vtk_biquadratic_quadratic_hexahedron:
    case vtk_lagrange_hexahedron:
      return "hexahedron";
    case vtk_pentagonal_prism:
    case vtk_hexagonal_prism:
    case vtk_quadratic_linear_wedge:
    case vtk_lagrange_wedge:
      return "prism";
    case vtk_triquadratic_pyramid:
      return "pyramid";
    case vtk_lagrange_quadrilateral:
      return "quadrangle";
    case vtk_polyhedron:
      return "polyhedron";
    case vtk_polygon:
      return "polygon";
    case vtk_poly_line:
      return "polyline";
    default:
      return "other cell";
  }
}

/// Up to second order, a Lagrange cell lists its nodes as the fixed types do.
constexpr CellKind classify(int type, std::size_t node_count) {
  switch (type) {
    case vtk_tetra:
      return {3, node_count == 4};
    case vtk_quadratic_tetra:
      return {3, node_count == 10};
    case vtk_lagrange_tetrahedron:
      return {3, node_count >= 4};
    case vtk_triangle:
      return {2, node_count == 3};
    case vtk_quadratic_triangle:
      return {2, node_count == 6};
    case vtk_lagrange_triangle:
      return {2, node_count >= 3};
    case vtk_line:
      return {1, node_count == 2};
    case vtk_quadratic_edge:
      return {1, node_count == 3};
    case vtk_lagrange_curve:
      return {1, node_count >= 2};
    case vtk_vertex:
      return {0, node_count == 1};
    default:
      if (type == vtk_polygon && node_count == 3) return {2};
      if (type == vtk_poly_line && node_count == 2) return {1};
      if (type == vtk_poly_vertex && node_count == 1) return {0};
      for (const CellType& known : cell_types) {
        if (known.code == type)
          return {facts_of(known.shape).dimension, node_count == known.node_count, {}, &known};
      }
      return {.other_shape = name_other_shape(type)};
  }
}

}  // namespace tetrefine::io::vtk
