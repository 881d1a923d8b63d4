#pragma once

#include "tetrefine/job.hpp"
#include "tetrefine/mpi.hpp"

namespace tetrefine::mpi {

/// `tetrefine::run_job` on all ranks together: what `refine-mpi` does. Rank 0 hears all warnings,
/// and its report is that of the whole.
Report run_job(MPI_Comm communicator, const Job& job);

}  // namespace tetrefine::mpi
