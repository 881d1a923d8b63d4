#pragma once

#include <string>

#include "tetrefine/job.hpp"

namespace tetrefine::app {

/// The text for standard output.
[[nodiscard]] std::string summarize(const Job& job, const Report& report);

/// How many cells miss the target, and why.
[[nodiscard]] std::string describe(const Report::Shortfall& shortfall);

[[nodiscard]] std::string describe_stranded(const Report::Surface& surface);

}  // namespace tetrefine::app
