#pragma once

#include "options.hpp"
#include "outcome.hpp"
#include "tetrefine/output_file.hpp"

namespace tetrefine::app {

/// Writes the file of `--report`, for the caller to commit.
[[nodiscard]] io::OutputFile stage_report(const Options& options, const Outcome& outcome);

}  // namespace tetrefine::app
