#pragma once

#include <string>

#include <vtk_exodusII.h>
#include <vtk_netcdf.h>

#include "listing/listing.hpp"

namespace tetrefine::io::exodus {

inline constexpr int max_name_size = 255;

inline constexpr ColumnStyle columns{
    {"_x", "_y", "_z"}, {"_xx", "_yy", "_zz", "_xy", "_yz", "_zx"}, max_name_size, ""};

inline constexpr NodeOrder hexahedron_order{CellShape::hexahedron,
                                            "0 1 2 3 4 5 6 7 01 12 23 03 04 15 26 37 45 56 67 47 "
                                            "01234567 0123 4567 0347 1256 0145 2367"};

inline NodeOrder order_of(CellShape shape) {
  return shape == CellShape::prism        ? prism_by_height
         : shape == CellShape::hexahedron ? hexahedron_order
                                          : NodeOrder();
}

/// An information record holds only 80 bytes, so a note that goes on in the next one ends in this.
/// The others end in a full stop, which keeps their blanks.
inline constexpr char goes_on = '\\';

/// Of the call that returned last.
inline std::string last_failure() {
  const char *message = nullptr, *function = nullptr;
  int code = 0;
  ex_get_err(&message, &function, &code);
  return ex_strerror(code);
}

}  // namespace tetrefine::io::exodus
