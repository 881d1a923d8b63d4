#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <vtkCellType.h>

#include "common/mesh/shapes.hpp"

namespace tetrefine::io::vtk {

struct CellType {
  int code;
  CellShape shape;
  std::size_t node_count;
};

inline constexpr auto cell_types = std::to_array<CellType>({
    {VTK_LINE, CellShape::line, 2},
    {VTK_QUADRATIC_EDGE, CellShape::line, 3},
    {VTK_TRIANGLE, CellShape::triangle, 3},
    {VTK_QUADRATIC_TRIANGLE, CellShape::triangle, 6},
    {VTK_TETRA, CellShape::tetrahedron, 4},
    {VTK_QUADRATIC_TETRA, CellShape::tetrahedron, 10},
    {VTK_QUAD, CellShape::quadrangle, 4},
    {VTK_QUADRATIC_QUAD, CellShape::quadrangle, 8},
    {VTK_BIQUADRATIC_QUAD, CellShape::quadrangle, 9},
    {VTK_PYRAMID, CellShape::pyramid, 5},
    {VTK_QUADRATIC_PYRAMID, CellShape::pyramid, 13},
    {VTK_WEDGE, CellShape::prism, 6},
    {VTK_QUADRATIC_WEDGE, CellShape::prism, 15},
    {VTK_BIQUADRATIC_QUADRATIC_WEDGE, CellShape::prism, 18},
    {VTK_HEXAHEDRON, CellShape::hexahedron, 8},
    {VTK_QUADRATIC_HEXAHEDRON, CellShape::hexahedron, 20},
    {VTK_TRIQUADRATIC_HEXAHEDRON, CellShape::hexahedron, 27},
    // These are only read.
    {VTK_PIXEL, CellShape::quadrangle, 4},
    {VTK_VOXEL, CellShape::hexahedron, 8},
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
    case VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON:
    case VTK_LAGRANGE_HEXAHEDRON:
      return "hexahedron";
    case VTK_PENTAGONAL_PRISM:
    case VTK_HEXAGONAL_PRISM:
    case VTK_QUADRATIC_LINEAR_WEDGE:
    case VTK_LAGRANGE_WEDGE:
      return "prism";
    case VTK_TRIQUADRATIC_PYRAMID:
      return "pyramid";
    case VTK_LAGRANGE_QUADRILATERAL:
      return "quadrangle";
    case VTK_POLYHEDRON:
      return "polyhedron";
    case VTK_POLYGON:
      return "polygon";
    case VTK_POLY_LINE:
      return "polyline";
    default:
      return "other cell";
  }
}

/// Up to second order, a Lagrange cell lists its nodes as the fixed types do.
constexpr CellKind classify(int type, std::size_t node_count) {
  switch (type) {
    case VTK_TETRA:
      return {3, node_count == 4};
    case VTK_QUADRATIC_TETRA:
      return {3, node_count == 10};
    case VTK_LAGRANGE_TETRAHEDRON:
      return {3, node_count >= 4};
    case VTK_TRIANGLE:
      return {2, node_count == 3};
    case VTK_QUADRATIC_TRIANGLE:
      return {2, node_count == 6};
    case VTK_LAGRANGE_TRIANGLE:
      return {2, node_count >= 3};
    case VTK_LINE:
      return {1, node_count == 2};
    case VTK_QUADRATIC_EDGE:
      return {1, node_count == 3};
    case VTK_LAGRANGE_CURVE:
      return {1, node_count >= 2};
    case VTK_VERTEX:
      return {0, node_count == 1};
    default:
      if (type == VTK_POLYGON && node_count == 3) return {2};
      if (type == VTK_POLY_LINE && node_count == 2) return {1};
      if (type == VTK_POLY_VERTEX && node_count == 1) return {0};
      for (const CellType& known : cell_types) {
        if (known.code == type)
          return {facts_of(known.shape).dimension, node_count == known.node_count, {}, &known};
      }
      return {.other_shape = name_other_shape(type)};
  }
}

}  // namespace tetrefine::io::vtk
