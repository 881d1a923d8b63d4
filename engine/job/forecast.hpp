#pragma once

#include "engine/job/inputs/inputs.hpp"

namespace tetrefine::job {

/// Whether the job would take longer on the CPU than CUDA takes to start, by a rough estimate.
[[nodiscard]] bool is_worth_a_gpu(const Job& job, const Inputs& inputs);

/// The same before the files are read, from their sizes. It errs on the side of no.
[[nodiscard]] bool looks_worth_a_gpu(const Job& job);

}  // namespace tetrefine::job
