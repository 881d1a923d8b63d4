#pragma once

#include <array>
#include <string_view>

#include <vtk_hdf5.h>
#include <vtk_pugixml.h>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io::xdmf {

struct ElementType {
  std::string_view name;
  /// In a mixed topology.
  int code;
  CellShape shape;
  std::size_t node_count;
};

/// Their nodes are in VTK's order. The first is a point.
inline constexpr auto element_types = std::to_array<ElementType>({
    {"Polyvertex", 1, CellShape::line, 1},
    {"Polyline", 2, CellShape::line, 2},
    {"Triangle", 4, CellShape::triangle, 3},
    {"Quadrilateral", 5, CellShape::quadrangle, 4},
    {"Tetrahedron", 6, CellShape::tetrahedron, 4},
    {"Pyramid", 7, CellShape::pyramid, 5},
    {"Wedge", 8, CellShape::prism, 6},
    {"Hexahedron", 9, CellShape::hexahedron, 8},
    {"Edge_3", 34, CellShape::line, 3},
    {"Quadrilateral_9", 35, CellShape::quadrangle, 9},
    {"Triangle_6", 36, CellShape::triangle, 6},
    {"Quadrilateral_8", 37, CellShape::quadrangle, 8},
    {"Tetrahedron_10", 38, CellShape::tetrahedron, 10},
    {"Pyramid_13", 39, CellShape::pyramid, 13},
    {"Wedge_15", 40, CellShape::prism, 15},
    {"Wedge_18", 41, CellShape::prism, 18},
    {"Hexahedron_20", 48, CellShape::hexahedron, 20},
    {"Hexahedron_27", 50, CellShape::hexahedron, 27},
});

/// In a mixed topology, their node count follows their code.
constexpr bool is_counted(const ElementType& type) { return type.code <= 2; }

/// Where each of a Tensor6's xx, xy, xz, yy, yz and zz stands in a field.
inline constexpr std::array<std::size_t, 6> tensor_places{0, 3, 5, 1, 4, 2};

/// The name of the Information that holds our notes.
inline constexpr const char* notes_name = "tetrefine";

}  // namespace tetrefine::io::xdmf
