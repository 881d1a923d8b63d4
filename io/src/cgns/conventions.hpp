#pragma once

#include <array>
#include <string_view>

#include <vtk_cgns.h>
#include VTK_CGNS(cgnslib.h)
#include VTK_CGNS(cgns_io.h)

#include "listing/listing.hpp"

namespace tetrefine::io::cgns {

static_assert(sizeof(cgsize_t) == sizeof(std::int64_t),
              "CGNS lacks 64-bit sizes; set TETREFINE_CGNS=OFF");

inline constexpr std::size_t max_name_size = 32;

/// ADF allows only printable ASCII in a name, and no slash.
inline constexpr auto barred_bytes = [] {
  std::array<char, 130> bytes{'/'};
  for (std::size_t i = 1; i < bytes.size(); ++i) bytes[i] = static_cast<char>(126 + i);
  return bytes;
}();
inline constexpr std::string_view barred{barred_bytes.data(), barred_bytes.size()};

inline constexpr ColumnStyle columns{
    {"X", "Y", "Z"}, {"XX", "YY", "ZZ", "XY", "YZ", "XZ"}, max_name_size, barred};

/// The starts of the names of element types, in the order of `CellShape`.
inline constexpr std::array<std::string_view, 7> type_stems{"BAR_",  "TRI_",   "QUAD_", "TETRA_",
                                                            "PYRA_", "PENTA_", "HEXA_"};

inline constexpr NodeOrder hexahedron_order{CellShape::hexahedron,
                                            "0 1 2 3 4 5 6 7 01 12 23 03 04 15 26 37 45 56 67 47 "
                                            "0123 0145 1256 2367 0347 4567 01234567"};

inline NodeOrder order_of(CellShape shape) {
  return shape == CellShape::prism        ? prism_by_height
         : shape == CellShape::hexahedron ? hexahedron_order
                                          : NodeOrder();
}

/// The descriptor of the base that holds our notes.
inline constexpr const char* notes_name = "tetrefine";

}  // namespace tetrefine::io::cgns
