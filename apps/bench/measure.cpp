#include "apps/bench/measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace tetrefine::bench {
namespace {

/// A host copy of more cells than this could exhaust a machine that holds the mesh on its GPU.
constexpr std::size_t most_cells_downloaded = 200'000'000;

/// Calls `work`, stores the time it took, and returns its result.
template <class Work>
auto timed(double& seconds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

/// Every cell is positive and rightly linked, and the domain is what it was.
void validate(const Mesh& mesh, const MeshStatistics& before) {
  mesh.validate();
  const MeshStatistics after = mesh.statistics();
  const auto agree = [](double a, double b) { return std::abs(a - b) <= 1e-10 * b; };
  if (!agree(after.whole.volume.sum, before.whole.volume.sum) ||
      !agree(after.boundary_area, before.boundary_area)) {
    throw Error("wrong result: the volume or the boundary has changed");
  }
}

}  // namespace

Measurement measure(const Job& job, const ContextOptions& options, int repeats) {
  Context context(options);
  Measurement result{.hardware = context.description()};
  const Array<Point> points =
      timed(result.upload_seconds, [&] { return context.upload(job.points); });
  const auto prepared_mesh = [&] {
    Mesh mesh = timed(result.build_seconds, [&] { return Mesh(context, job.mesh); });
    if (job.prepare) job.prepare(mesh);
    return mesh;
  };

  for (int run = 0; run <= repeats; ++run) {
    Mesh mesh = prepared_mesh();
    double seconds = 0;
    result.rounds = timed(seconds, [&] { return job.run(mesh, points.view()); }).rounds.size();
    if (run > 0) result.seconds.push_back(seconds);
  }
  std::sort(result.seconds.begin(), result.seconds.end());
  result.peak_bytes = context.peak_bytes() - points.size() * sizeof(Point);

  Mesh mesh = prepared_mesh();
  const MeshStatistics before = mesh.statistics();
  context.start_profile();
  job.run(mesh, points.view());
  result.kernels = context.stop_profile();
  validate(mesh, before);
  result.vertices = mesh.vertex_count();
  result.cells = mesh.cell_count();
  if (result.cells <= most_cells_downloaded) {
    timed(result.download_seconds, [&] { return mesh.to_host(); });
  }
  return result;
}

}  // namespace tetrefine::bench
