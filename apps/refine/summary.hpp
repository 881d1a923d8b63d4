#pragma once

#include <string>

#include "options.hpp"
#include "outcome.hpp"

namespace tetrefine::app {

/// The text for standard output.
[[nodiscard]] std::string summarize(const Options& options, const Outcome& outcome);

}  // namespace tetrefine::app
