#include "backend.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <thread>

#include <fmt/core.h>

#include "forecast.hpp"

namespace tetrefine::app {
namespace {

constexpr double cuda_start_seconds = 0.3;

/// Improving takes far longer than this if many cells are poor, which is not known yet. Inserted
/// points do leave some.
double seconds_to_remesh(const Options& options, double cells, double points) {
  return (options.coarsen ? 30e-6 * cells : 0) +
         (options.improve ? 2e-6 * cells + 100e-6 * points : 0);
}

struct JobSize {
  double cells = 0;
  double points = 0;
  double new_cells = 0;
};

JobSize size_of(const Options& options, const Inputs& inputs) {
  return {static_cast<double>(inputs.mesh.element_count(3)),
          static_cast<double>(inputs.bare_cloud.points.size() + inputs.cloud.points.size()),
          forecast_new_cells(options, inputs)};
}

/// Most files hold more than this.
JobSize size_from_files(const Options& options) {
  constexpr double bytes_an_item = 80;
  const auto items_in = [](const std::filesystem::path& path) {
    std::error_code no_size;
    const auto bytes = static_cast<double>(std::filesystem::file_size(path, no_size));
    return no_size ? 0 : bytes / bytes_an_item;
  };
  JobSize size{.points = options.insert ? items_in(*options.insert) : 0};
  (options.starts_from_points() ? size.points : size.cells) += items_in(options.input);
  return size;
}

/// A rough estimate, for comparison with `cuda_start_seconds` only.
double seconds_on_cpu(const Options& options, const JobSize& size) {
  constexpr double seconds_a_cell = 0.8e-6;
  const double seconds_a_point = options.delaunay ? 20e-6 : 2.5e-6;
  const auto [cells, points, new_cells] = size;
  // Half to make it, and half to measure it and copy it out.
  constexpr double seconds_a_new_cell = 0.5e-6;
  const double on_one_thread = seconds_a_cell * cells + seconds_a_point * points +
                               seconds_a_new_cell * new_cells +
                               seconds_to_remesh(options, cells + new_cells, points);

  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  const int threads = options.threads == 0 ? cores : std::min(options.threads, cores);
  // Jobs this short do not keep many threads busy.
  return on_one_thread / std::sqrt(threads);
}

bool expects_gpu(const Options& options) {
  if (options.backend) return options.backend == Backend::cuda;
  return seconds_on_cpu(options, size_from_files(options)) >= cuda_start_seconds;
}

}  // namespace

const char* name_of(Backend backend) { return backend == Backend::cuda ? "cuda" : "cpu"; }

BackendChooser::BackendChooser(const Options& options, const Backends& backends)
    : options_(options),
      obstacle_(std::async(expects_gpu(options) ? std::launch::async : std::launch::deferred,
                           backends.why_unavailable, Backend::cuda)) {
  if (options.backend != Backend::cuda) return;
  // Long enough to learn that there is no driver.
  constexpr std::chrono::milliseconds patience{20};
  if (obstacle_.wait_for(patience) == std::future_status::ready) check_named_backend();
}

void BackendChooser::check_named_backend() const {
  if (options_.backend != Backend::cuda) return;
  if (const auto& obstacle = obstacle_.get()) throw BackendError("--backend cuda: " + *obstacle);
}

BackendChoice BackendChooser::choose(const Inputs& inputs) const {
  check_named_backend();
  if (options_.backend) return {*options_.backend};
  if (seconds_on_cpu(options_, size_of(options_, inputs)) < cuda_start_seconds) {
    return {Backend::cpu, "the job is too small to be worth starting a GPU"};
  }
  if (const auto& obstacle = obstacle_.get()) {
    return {Backend::cpu, "no GPU is usable: " + *obstacle};
  }
  return {Backend::cuda};
}

std::optional<std::string> reason_to_leave_gpu(const Error& error) {
  const std::string_view message = error.what();
  // Further lines advise on a run that has failed.
  const std::string_view cause = message.substr(0, message.find('\n'));
  if (dynamic_cast<const BackendError*>(&error) != nullptr) {
    return fmt::format("the GPU failed: {}", cause);
  }
  // All back ends share the limit of the indices, for which no bytes are given.
  const auto* excess = dynamic_cast<const TooLarge*>(&error);
  if (excess == nullptr || excess->bytes_needed() == 0) return std::nullopt;
  // The CPU would take more of the host's memory.
  if (excess->is_on_host()) return std::nullopt;
  return fmt::format("the GPU is too small: {}", cause);
}

}  // namespace tetrefine::app
