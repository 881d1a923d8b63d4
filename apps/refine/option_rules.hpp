#pragma once

#include "options.hpp"

namespace tetrefine::app {

/// @throws UsageError if an option lacks another that it needs, or does not suit the kind of input.
void check_combination(const Options& options);

}  // namespace tetrefine::app
