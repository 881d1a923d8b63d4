#pragma once

#include <set>
#include <string>

#include "engine/job/backend_choice.hpp"

namespace tetrefine::job {

/// Checks the options and the outputs. From then on the callbacks can be called, and a warning is
/// `told` only once, even if the job starts again.
void prepare(Job& job, std::set<std::string>& told);

/// `run_job` on those back ends.
Report run_on(const Backends& backends, Job job);

}  // namespace tetrefine::job
