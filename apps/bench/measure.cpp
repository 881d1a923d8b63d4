#include "apps/bench/measure.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "apps/bench/profiled_range.hpp"
#include "apps/bench/timed.hpp"

namespace tetrefine::bench {
namespace {

/// A host copy of more cells than this could exhaust a machine that holds the mesh on its GPU.
constexpr std::size_t most_cells_downloaded = 200'000'000;

enum class Purpose { warming, timing, profiling };

struct Run {
  Mesh mesh;
  double seconds = 0;
  double cpu_seconds = 0;
  /// The input's, if it was asked for and there is one.
  std::optional<MeshStatistics> before;
};

double cpu_seconds_since(std::clock_t start) {
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Every cell is positive and rightly linked.
MeshStatistics validated_statistics(const Mesh& mesh) {
  mesh.validate();
  return mesh.statistics();
}

/// The domain is what it was, or every point of a cloud is a vertex.
void check_domain(const Run& run, const MeshStatistics& after, std::size_t point_count) {
  if (!run.before) {
    if (run.mesh.vertex_count() != point_count) throw Error("wrong result: points were left out");
    return;
  }
  const auto agree = [](double a, double b) { return std::abs(a - b) <= 1e-10 * b; };
  if (!agree(after.whole.volume.sum, run.before->whole.volume.sum) ||
      !agree(after.boundary_area, run.before->boundary_area)) {
    throw Error("wrong result: the volume or the boundary has changed");
  }
}

bool are_alike(const MeshStatistics& a, const MeshStatistics& b) {
  return a.whole.volume.count == b.whole.volume.count && a.whole.volume.sum == b.whole.volume.sum &&
         a.whole.quality.sum == b.whole.quality.sum && a.boundary_area == b.boundary_area;
}

Run run_once(Context& context, const Job& job, const MatrixView& points, Purpose purpose,
             Measurement& result) {
  const bool is_profiled = purpose == Purpose::profiling;
  const char* range_name = purpose == Purpose::timing ? "timed" : "other";
  double seconds = 0;
  if (job.mesh.cells.nodes.empty()) {
    if (is_profiled) context.start_profile();
    const ProfiledRange range(range_name);
    const std::clock_t start = std::clock();
    auto [mesh, step] = timed(seconds, [&] { return Mesh::delaunay(context, points); });
    result.rounds = step.rounds.size();
    return {std::move(mesh), seconds, cpu_seconds_since(start)};
  }
  Run run{timed(result.build_seconds, [&] { return Mesh(context, job.mesh); })};
  if (job.prepare) job.prepare(run.mesh);
  if (is_profiled) {
    run.before = run.mesh.statistics();
    context.start_profile();
  }
  const ProfiledRange range(range_name);
  const std::clock_t start = std::clock();
  result.rounds = timed(run.seconds, [&] { return job.run(run.mesh, points); }).rounds.size();
  run.cpu_seconds = cpu_seconds_since(start);
  return run;
}

}  // namespace

Measurement measure(const Job& job, const ContextOptions& options, int repeats, bool downloads) {
  Context context(options);
  Measurement result{.hardware = context.description(), .input_cells = job.mesh.element_count(3)};
  const Matrix points = timed(result.upload_seconds, [&] { return context.copy(job.points); });
  MeshStatistics of_timed_run;
  for (int run = 0; run <= repeats; ++run) {
    const Run done =
        run_once(context, job, points, run == 0 ? Purpose::warming : Purpose::timing, result);
    if (run == 0) continue;
    result.seconds.push_back(done.seconds);
    result.cpu_seconds += done.cpu_seconds / repeats;
    if (run < repeats) continue;
    result.peak_bytes = context.memory_use().peak - points.rows() * sizeof(Point);
    of_timed_run = validated_statistics(done.mesh);
  }
  std::sort(result.seconds.begin(), result.seconds.end());

  const Run last = run_once(context, job, points, Purpose::profiling, result);
  result.kernels = context.stop_profile();
  const Mesh& mesh = last.mesh;
  const MeshStatistics statistics = validated_statistics(mesh);
  // A profile waits for each kernel, so a race between kernels would show only in a timed run.
  if (!are_alike(statistics, of_timed_run)) throw Error("wrong result: the runs differ");
  check_domain(last, statistics, points.rows());
  result.volume = statistics.whole.volume.sum;
  result.vertices = mesh.vertex_count();
  result.cells = mesh.cell_count();
  if (downloads && result.cells <= most_cells_downloaded) {
    timed(result.download_seconds, [&] { return mesh.to_host(); });
  }
  return result;
}

}  // namespace tetrefine::bench
