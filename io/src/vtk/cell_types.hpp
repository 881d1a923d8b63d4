#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <vtkCellType.h>

namespace tetrefine::io::vtk {

constexpr unsigned char simplex_type(int dimension, int order) {
  constexpr std::array first{VTK_VERTEX, VTK_LINE, VTK_TRIANGLE, VTK_TETRA};
  constexpr std::array second{VTK_VERTEX, VTK_QUADRATIC_EDGE, VTK_QUADRATIC_TRIANGLE,
                              VTK_QUADRATIC_TETRA};
  return (order == 1 ? first : second)[static_cast<std::size_t>(dimension)];
}

struct CellShape {
  int dimension = 0;
  /// Whether the cell has as many nodes as its type asks for.
  bool is_complete = true;
  /// Empty for a point, line, triangle or tetrahedron.
  std::string_view other_shape;
};

constexpr std::string_view name_other_shape(int type) {
  switch (type) {
    case VTK_HEXAHEDRON:
    case VTK_VOXEL:
    case VTK_QUADRATIC_HEXAHEDRON:
    case VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON:
    case VTK_TRIQUADRATIC_HEXAHEDRON:
    case VTK_LAGRANGE_HEXAHEDRON:
      return "hexahedron";
    case VTK_WEDGE:
    case VTK_PENTAGONAL_PRISM:
    case VTK_HEXAGONAL_PRISM:
    case VTK_QUADRATIC_WEDGE:
    case VTK_QUADRATIC_LINEAR_WEDGE:
    case VTK_BIQUADRATIC_QUADRATIC_WEDGE:
    case VTK_LAGRANGE_WEDGE:
      return "prism";
    case VTK_PYRAMID:
    case VTK_QUADRATIC_PYRAMID:
    case VTK_TRIQUADRATIC_PYRAMID:
      return "pyramid";
    case VTK_QUAD:
    case VTK_PIXEL:
    case VTK_QUADRATIC_QUAD:
    case VTK_BIQUADRATIC_QUAD:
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
constexpr CellShape classify(int type, std::size_t node_count) {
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
      return {.other_shape = name_other_shape(type)};
  }
}

}  // namespace tetrefine::io::vtk
