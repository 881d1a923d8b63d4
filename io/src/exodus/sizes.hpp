#pragma once

// What the Exodus library takes on trust in an open netCDF file.

#include "common/files/file_context.hpp"

namespace tetrefine::io::exodus {

/// netCDF gives zeros for what a classic file has lost at its end.
void check_length(const FileContext& file, int id);

/// The library reads an array whole, whatever the count that the file gives for it. An array that
/// is absent passes.
void check_size(const FileContext& file, int id, const std::string& array, std::size_t count);

}  // namespace tetrefine::io::exodus
