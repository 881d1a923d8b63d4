// Times one step of a mesh that is spread over all ranks. The mesh grows with their number.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "apps/bench/sizes.hpp"
#include "apps/shapes/shapes.hpp"
#include "mpi/api/distributed_mesh.hpp"

namespace tetrefine::bench {
namespace {

struct Row {
  /// Of the Kuhn cube, at the scale 1 on one rank.
  double cubes;
  /// These take the scale of the whole mesh. The first is not timed.
  std::function<void(mpi::Mesh&, double)> prepare;
  std::function<StepResult(mpi::Mesh&, double)> run;
};

/// As in `refine-bench`.
const std::map<std::string, Row> rows{
    {"size",
     {32, [](mpi::Mesh& mesh, double scale) { mesh.rebalance_for({sphere_size(scale)}); },
      [](mpi::Mesh& mesh, double scale) { return mesh.refine_to_size({sphere_size(scale)}); }}},
    {"adapt-front",
     {16, [](mpi::Mesh& mesh, double scale) { mesh.adapt(front_at(0.3, scale)); },
      [](mpi::Mesh& mesh, double scale) {
        return mesh.adapt(front_at(0.3 + 0.01 * (1 / std::cbrt(scale)), scale));
      }}},
    {"billion",
     {68, [](mpi::Mesh& mesh, double /*scale*/) { mesh.rebalance(); },
      [](mpi::Mesh& mesh, double /*scale*/) { return mesh.refine_uniformly(3); }}}};

void measure(const std::string& name, const Context& context, double scale, int repeats) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const Row& row = rows.at(name);
  const double whole_scale = scale * size;
  const MeshData cube =
      rank == 0 ? shapes::kuhn(std::lround(row.cubes * std::cbrt(whole_scale))) : MeshData();
  std::vector<std::int64_t> ids(cube.vertices.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<double> times;
  for (int turn = 1; turn <= repeats; ++turn) {
    mpi::Mesh mesh(MPI_COMM_WORLD, context, cube, ids);
    row.prepare(mesh, whole_scale);
    mpi::Ranks& ranks = *mpi::distribution_of(mesh).ranks;
    ranks.agree();
    ranks.traffic = {};
    const double start = MPI_Wtime();
    const std::size_t rounds = row.run(mesh, whole_scale).rounds.size();
    times.push_back(MPI_Wtime() - start);
    if (turn < repeats) continue;

    const mpi::Ranks::Traffic traffic = ranks.traffic;
    mesh.validate();
    const std::size_t most = ranks.max(mesh.cell_count());
    const std::size_t bytes = ranks.max(traffic.bytes);
    std::ranges::sort(times);
    if (rank != 0) return;
    fmt::print(
        "{} on {} ranks: {:.1f} ms, {} valid cells, at most {} a rank, {} rounds, {} waits "
        "for all, at most {} bytes sent by a rank\n",
        name, size, 1e3 * times[times.size() / 2], mesh.whole_cell_count(), most, rounds,
        traffic.waits, bytes);
  }
}

int run_rows(int argc, char** argv) {
  CLI::App app("Times a step on all MPI ranks, with a mesh that grows with their number.");
  std::vector<std::string> names;
  bool is_cuda = false;
  int threads = 1;
  double scale = 1;
  int repeats = 5;
  app.add_option("rows", names)->check(CLI::IsMember(rows))->required();
  app.add_flag("--cuda", is_cuda, "Run on the GPUs");
  app.add_option("--threads", threads, "Of each rank on the CPU (default: 1)");
  app.add_option("--scale", scale, "A factor for each rank's cells")->check(CLI::PositiveNumber);
  app.add_option("--repeats", repeats, "The time is the median")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  const Context context(
      mpi::share_of_host(MPI_COMM_WORLD, {is_cuda ? Backend::cuda : Backend::cpu, threads}));
  for (const std::string& name : names) measure(name, context, scale, repeats);
  return 0;
}

}  // namespace
}  // namespace tetrefine::bench

// NOLINTNEXTLINE(bugprone-exception-escape): the launcher then ends all ranks.
int main(int argc, char** argv) {
  int support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
  const int status = tetrefine::bench::run_rows(argc, argv);
  MPI_Finalize();
  return status;
}
