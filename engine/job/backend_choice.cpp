#include "engine/job/backend_choice.hpp"

#include <chrono>

#include "engine/job/forecast.hpp"

namespace tetrefine::job {

GpuProbe::GpuProbe(const Job& job, const Backends& backends) : job_(job) {
  const bool is_named = job.backend == Backend::cuda;
  const bool is_expected = is_named || (!job.backend && looks_worth_a_gpu(job));
  obstacle_ = std::async(is_expected ? std::launch::async : std::launch::deferred,
                         backends.why_unavailable, Backend::cuda);
  // Long enough to learn that there is no driver.
  constexpr std::chrono::milliseconds patience{20};
  if (is_named && obstacle_.wait_for(patience) == std::future_status::ready) check_named_gpu();
}

void GpuProbe::check_named_gpu() const {
  if (job_.backend != Backend::cuda || !obstacle_.get()) return;
  throw BackendError({"", "backend", " cuda: " + *obstacle_.get()});
}

std::optional<std::string> GpuProbe::reason_to_avoid_gpu(const Inputs& inputs) const {
  if (!is_worth_a_gpu(job_, inputs)) return "the job is too small to be worth starting a GPU";
  if (const auto& obstacle = obstacle_.get()) return "no GPU is usable: " + *obstacle;
  return std::nullopt;
}

std::optional<std::string> reason_to_leave_gpu(const Error& error) {
  // Further lines advise on a run that has failed.
  const std::string cause = error.message().substr(0, error.message().find('\n'));
  if (dynamic_cast<const BackendError*>(&error) != nullptr) return "the GPU failed: " + cause;
  // All back ends share the limit of the indices, for which no bytes are given. And the CPU would
  // take more of the host's memory.
  const auto* excess = dynamic_cast<const TooLarge*>(&error);
  if (excess == nullptr || excess->bytes_needed() == 0 || excess->is_on_host()) return std::nullopt;
  return "the GPU is too small: " + cause;
}

}  // namespace tetrefine::job
