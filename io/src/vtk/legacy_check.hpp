#pragma once

#include "common/file_context.hpp"

namespace tetrefine::io::vtk {

/// Throws unless the counts of a legacy file's cells agree with what it holds. VTK's reader trusts
/// them, and overruns its arrays when a file is cut short or a count is wrong.
void check_legacy_cells(const FileContext& file);

}  // namespace tetrefine::io::vtk
