#include "apps/bench/measure.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/core.h>

#include "apps/bench/profiled_range.hpp"
#include "apps/bench/timed.hpp"

namespace tetrefine::bench {
namespace {

/// A host copy of more cells than this could exhaust a machine that holds the mesh on its GPU.
constexpr std::size_t most_cells_downloaded = 200'000'000;

enum class Purpose { warming, timing, profiling };

struct Run {
  std::optional<Mesh> mesh;
  /// From host arrays to a linked and validated mesh.
  double build_seconds = 0;
  double seconds = 0;
  /// On all the host's threads together.
  double cpu_seconds = 0;
  std::size_t rounds = 0;
  std::optional<MetricFit> fit;
  /// The input's, if it was asked for and there is one.
  std::optional<MeshStatistics> before;
};

/// Every cell is positive and rightly linked.
MeshStatistics validated_statistics(const Mesh& mesh) {
  mesh.validate();
  return mesh.statistics();
}

/// The domain is what it was, or every point of a cloud is a vertex.
void check_domain(const Run& run, const MeshStatistics& after, std::size_t point_count) {
  if (!run.before) {
    if (run.mesh->vertex_count() != point_count) throw Error("wrong result: points were left out");
    return;
  }
  // A surface bulges a little from its facets.
  const double change = run.mesh->surface_fit().is_curved ? 0.01 : 1e-10;
  const auto agree = [=](double a, double b) { return std::abs(a - b) <= change * b; };
  if (!agree(after.whole.volume.sum, run.before->whole.volume.sum) ||
      !agree(after.boundary_area, run.before->boundary_area)) {
    throw Error("wrong result: the volume or the boundary has changed");
  }
}

bool are_alike(const MeshStatistics& a, const MeshStatistics& b) {
  return a.whole.volume.count == b.whole.volume.count && a.whole.volume.sum == b.whole.volume.sum &&
         a.whole.quality.sum == b.whole.quality.sum && a.boundary_area == b.boundary_area;
}

/// Of an even number of values, the mean of the middle two.
double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

StepResult take_step(Context& context, const Job& job, const MatrixView& points, std::size_t step,
                     Run& run) {
  if (!run.mesh) {
    auto [mesh, result] = Mesh::delaunay(context, points);
    run.mesh = std::move(mesh);
    return std::move(result);
  }
  if (job.run) return job.run(*run.mesh, points);
  AdaptResult result = run.mesh->adapt(job.adaptations[step]);
  run.fit = result.fit;
  return result;
}

Run run_once(Context& context, const Job& job, const MatrixView& points, Purpose purpose) {
  Run run;
  if (!job.mesh.vertices.empty()) {
    run.mesh = timed(run.build_seconds, [&] { return Mesh(context, job.mesh); });
    if (job.prepare) job.prepare(*run.mesh);
    if (purpose == Purpose::profiling) run.before = run.mesh->statistics();
  }
  const std::size_t steps = std::max<std::size_t>(1, job.adaptations.size());
  std::vector<double> seconds(steps);
  std::vector<double> cpu_seconds(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    if (purpose == Purpose::profiling && step == steps - 1) context.start_profile();
    const ProfiledRange range(purpose == Purpose::timing ? "timed" : "other");
    const std::clock_t start = std::clock();
    const auto work = [&] { return take_step(context, job, points, step, run); };
    run.rounds = timed(seconds[step], work).rounds.size();
    cpu_seconds[step] = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }
  run.seconds = median_of(seconds);
  run.cpu_seconds = median_of(cpu_seconds);
  return run;
}

struct Timings {
  /// One for each run, ascending.
  std::vector<double> seconds;
  double mean_cpu_seconds = 0;
  /// All that the context held at once, less the caller's points.
  std::size_t peak_bytes = 0;
  MeshStatistics result;
};

Timings time_runs(Context& context, const Job& job, const Matrix& points, int repeats) {
  run_once(context, job, points, Purpose::warming);
  Timings timings;
  for (int left = repeats; left-- > 0;) {
    const Run run = run_once(context, job, points, Purpose::timing);
    timings.seconds.push_back(run.seconds);
    timings.mean_cpu_seconds += run.cpu_seconds / repeats;
    if (left > 0) continue;
    timings.peak_bytes = context.memory_use().peak - points.rows() * sizeof(Point);
    timings.result = validated_statistics(*run.mesh);
  }
  std::sort(timings.seconds.begin(), timings.seconds.end());
  return timings;
}

void print_figures(const nlohmann::ordered_json& figures) {
  const auto real = [&](const char* key) { return figures.at(key).get<double>(); };
  fmt::print("{:<24} {:>9.2f} ms  {:>10.0f} cells  {:>4.0f} rounds  ",
             figures.at("name").get<std::string>(), 1e3 * real("seconds"), real("cells"),
             real("rounds"));
  fmt::print(
      "{:>7.2f} ns and {:>5.1f} bytes a cell  on {}\n  kernels, ms:", real("nanoseconds_per_cell"),
      real("peak_bytes_per_cell"), figures.at("hardware").get<std::string>());
  for (const auto& [phase, seconds] : figures.at("seconds_by_phase").items()) {
    fmt::print(" {} {:.2f}", phase, 1e3 * seconds.get<double>());
  }
  fmt::print("\n  apart, ms: build {:.1f} upload {:.1f} download {:.1f}\n",
             1e3 * real("build_seconds"), 1e3 * real("upload_seconds"),
             1e3 * real("download_seconds"));
  if (!figures.contains("unit_edges")) return;
  fmt::print("  fit: {:.1f}% of the edges near 1, quality {:.3f} least and {:.3f} mean\n",
             100 * real("unit_edges"), real("min_quality"), real("mean_quality"));
}

}  // namespace

nlohmann::ordered_json measure(const Row& row, double scale, const ContextOptions& options,
                               const MeasureSettings& settings) {
  const Job job = row.make_job(scale);
  Context context(options);
  double upload_seconds = 0;
  const Matrix points = timed(upload_seconds, [&] { return context.copy(job.points); });
  const Timings timings = time_runs(context, job, points, settings.repeats);
  const double median = median_of(timings.seconds);

  const Run last = run_once(context, job, points, Purpose::profiling);
  const std::vector<KernelTime> kernels = context.stop_profile();
  const Mesh& mesh = *last.mesh;
  const MeshStatistics statistics = validated_statistics(mesh);
  // A profile waits for each kernel, so a race between kernels would show only in a timed run.
  if (!are_alike(statistics, timings.result)) throw Error("wrong result: the runs differ");
  check_domain(last, statistics, points.rows());

  double download_seconds = 0;
  if (!settings.skips_download && mesh.cell_count() <= most_cells_downloaded) {
    timed(download_seconds, [&] { return mesh.to_host(); });
  }
  auto phases = nlohmann::ordered_json::object();
  for (const KernelTime& time : kernels)
    phases[time.phase] = phases.value(time.phase, 0.0) + time.seconds;
  const auto cells = static_cast<double>(mesh.cell_count());
  nlohmann::ordered_json figures{
      {"name", row.name},
      {"work", row.work},
      {"hardware", context.description()},
      {"scale", scale},
      {"input_cells", job.mesh.element_count(3)},
      {"vertices", mesh.vertex_count()},
      {"cells", mesh.cell_count()},
      {"rounds", last.rounds},
      {"volume", statistics.whole.volume.sum},
      {"seconds", median},
      {"cpu_seconds", timings.mean_cpu_seconds},
      {"nanoseconds_per_cell", 1e9 * median / cells},
      {"seconds_of_each_run", timings.seconds},
      {"seconds_by_phase", phases},
      {"build_seconds", last.build_seconds},
      {"upload_seconds", upload_seconds},
      {"download_seconds", download_seconds},
      {"peak_bytes", timings.peak_bytes},
      {"peak_bytes_per_cell", static_cast<double>(timings.peak_bytes) / cells}};
  if (last.fit) {
    figures["unit_edges"] = last.fit->unit_edges();
    figures["min_quality"] = last.fit->quality.min;
    figures["mean_quality"] = last.fit->quality.mean();
  }
  print_figures(figures);
  for (const KernelTime& time : kernels) {
    if (!settings.shows_kernels || time.seconds < 0.01 * median) continue;
    fmt::print("    {:<9} {:<16} {:>5} x {:>9.2f} ms\n", time.phase, time.kernel, time.calls,
               1e3 * time.seconds);
  }
  return figures;
}

}  // namespace tetrefine::bench
