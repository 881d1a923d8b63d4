#pragma once

#include "options.hpp"

namespace tetrefine::app {

/// @throws UsageError if an output would overwrite any file of an input or of another output,
///         except that a mesh may replace the input mesh.
void check_for_collisions(const Options& options);

}  // namespace tetrefine::app
