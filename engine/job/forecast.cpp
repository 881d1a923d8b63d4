#include "engine/job/forecast.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>
#include <thread>

#include "engine/job/common/rules.hpp"

namespace tetrefine::job {
namespace {

constexpr double cuda_start_seconds = 0.3;

/// The order of magnitude of the cells that meet a target. Infinite if there is no telling.
double cells_for_target(const SizeTarget& target, const Inputs& inputs) {
  // Bisection makes about 50 of a cube whose side is the size, but a mesh fills only part of its
  // box.
  constexpr double cells_a_cube = 25;
  const auto& [low, high] = inputs.bounds;
  const Point side{high.x - low.x, high.y - low.y, high.z - low.z};
  const double volume = side.x * side.y * side.z;
  const auto cubes_of = [&](double size) { return volume / size / size / size; };

  double cubes = 0;
  if (const double size = target.size_at_points; size > 0) {
    // A bound on the integral of 1 / (size + grade r)^3 over a ball that holds the mesh.
    const double growth = std::log1p(target.grade * std::hypot(side.x, side.y, side.z) / size);
    const double round_points = 4 * std::numbers::pi * growth / std::pow(target.grade, 3) *
                                static_cast<double>(inputs.cloud.points.size());
    cubes = target.grade == 0 ? cubes_of(size) : std::min(cubes_of(size), round_points);
  }
  if (target.size) {
    double size = 0;
    const char* end = target.size->data() + target.size->size();
    // An expression can ask any number of cells of the smallest mesh.
    if (std::from_chars(target.size->data(), end, size).ptr != end) {
      return std::numeric_limits<double>::infinity();
    }
    cubes = std::max(cubes, cubes_of(size));
  }
  // Halving leaves cells between half the limit and the limit.
  return std::max(cells_a_cube * cubes, target.max_volume ? 1.5 * volume / *target.max_volume : 0);
}

double cells_after_refining(const Job& job, const Inputs& inputs, double given) {
  // Adapting makes a sixth of the cells that bisection does.
  double cells = std::max(given * (has_marks(job) ? 2 : 1) * std::pow(8.0, job.uniform),
                          cells_for_target(job.target, inputs) / (job.adapt ? 6 : 1));
  if (job.adapt) {
    // A metric, a bound or a tolerance, like an expression, can ask any number.
    const bool is_open =
        job.adapt->metric || job.adapt->bounds.max_size || (job.curve && job.curve->tolerance);
    cells = std::max(cells, is_open ? HUGE_VAL : 6 * job.adapt->vertices.value_or(0));
  }
  const std::optional<std::size_t>& limit = job.refinement.max_cells;
  return limit ? std::clamp(static_cast<double>(*limit), given, cells) : cells;
}

double seconds_on_cpu(const Job& job, double cells, double points, double new_cells) {
  const double seconds_a_point = job.insertion.delaunay ? 20e-6 : 2.5e-6;
  // A new cell takes half of its time to make, and half to measure and copy out.
  double seconds = 0.8e-6 * cells + seconds_a_point * points + 0.5e-6 * new_cells;
  // Each inserted point brings a hundred cells or more.
  if (job.adapt) seconds += 8e-6 * cells + 15e-6 * (new_cells + 100 * points);
  if (job.coarsen) seconds += 8e-6 * (cells + new_cells);
  if (job.curve || job.order == 2) seconds += 1e-6 * (cells + new_cells);
  // Far longer if many cells are poor, which is not known yet. Inserted points do leave some.
  if (job.improve) seconds += 2e-6 * (cells + new_cells) + 100e-6 * points;

  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  const int threads = job.context.threads > 0 ? std::min(job.context.threads, cores) : cores;
  // Jobs this short do not keep many threads busy.
  return seconds / std::sqrt(threads);
}

/// Most files hold more than this.
double items_in(const std::filesystem::path& path) {
  constexpr double bytes_an_item = 80;
  std::error_code no_size;
  const auto bytes = static_cast<double>(std::filesystem::file_size(path, no_size));
  return no_size ? 0 : bytes / bytes_an_item;
}

}  // namespace

bool is_worth_a_gpu(const Job& job, const Inputs& inputs) {
  // In the Delaunay tetrahedralization of random points.
  constexpr double cells_a_point = 6.7;
  const auto cells = static_cast<double>(inputs.mesh.element_count(3));
  const auto bare = static_cast<double>(inputs.bare_cloud ? inputs.bare_cloud->points.size() : 0);
  const double points = bare + static_cast<double>(inputs.cloud.points.size());
  const double given = cells + cells_a_point * bare;
  const double new_cells = cells_after_refining(job, inputs, given) - given;
  return seconds_on_cpu(job, cells, points, new_cells) >= cuda_start_seconds;
}

bool looks_worth_a_gpu(const Job& job) {
  double cells = 0;
  double points = job.insert ? items_in(*job.insert) : 0;
  (io::is_point_file(job.input) ? points : cells) += items_in(job.input);
  return seconds_on_cpu(job, cells, points, 0) >= cuda_start_seconds;
}

}  // namespace tetrefine::job
