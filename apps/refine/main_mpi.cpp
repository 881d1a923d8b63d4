#include <cstdio>
#include <tuple>

#include <tbb/global_control.h>

#include "command.hpp"
#include "mpi/job/run.hpp"

int main(int argc, char** argv) {
  using namespace tetrefine;
  app::prepare_process();
  int support = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) std::ignore = std::freopen("/dev/null", "w", stdout);
  const auto run = [](const Job& job) {
    // Files are parsed and compressed in parallel too.
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                    mpi::share_of_host(MPI_COMM_WORLD, job.context).threads);
    return mpi::run_job(MPI_COMM_WORLD, job);
  };
  const int status = app::run_command(argc, argv, run, rank == 0);
  // Once one has failed, the launcher ends the others with a signal, which they would report.
  if (rank != 0) std::ignore = std::freopen("/dev/null", "w", stderr);
  MPI_Finalize();
  return rank == 0 ? status : 0;
}
