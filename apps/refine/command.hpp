#pragma once

#include <functional>

#include "tetrefine/job.hpp"

namespace tetrefine::app {

/// Call it before any thread starts.
void prepare_process();

/// All that the command does, with `run` for the job. Returns its exit status. Of several
/// processes, only one `speaks`.
[[nodiscard]] int run_command(int argc, const char* const* argv,
                              const std::function<Report(const Job&)>& run, bool speaks = true);

}  // namespace tetrefine::app
