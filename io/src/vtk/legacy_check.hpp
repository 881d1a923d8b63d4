#pragma once

#include "common/file_context.hpp"

namespace tetrefine::io::vtk {

/// Throws unless every count in a legacy file agrees with what it holds. VTK's reader trusts them:
/// it allocates what they say, and overruns its arrays or leaves them part filled.
void check_legacy_file(const FileContext& file, std::string_view bytes);

}  // namespace tetrefine::io::vtk
