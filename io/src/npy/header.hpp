#pragma once

#include <string_view>

#include "common/files/file_context.hpp"

namespace tetrefine::io::npy {

/// A two-dimensional array in NumPy's format (numpy.lib.format, versions 1 to 3).
struct Array {
  StoredType type = StoredType::float64;
  bool swaps_bytes = false;
  bool is_fortran_order = false;
  std::size_t rows = 0;
  std::size_t width = 0;
  /// All that follows the header. Its size is not checked yet.
  std::string_view data;
};

[[nodiscard]] Array read_header(const FileContext& file, std::string_view bytes);

}  // namespace tetrefine::io::npy
