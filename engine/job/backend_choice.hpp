#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>

#include "engine/job/inputs/inputs.hpp"

namespace tetrefine::job {

/// The way to the back ends. Tests give a GPU that fails.
struct Backends {
  std::function<std::optional<std::string>(Backend)> why_unavailable = tetrefine::why_unavailable;
  std::function<Context(const ContextOptions&)> start = [](const ContextOptions& options) {
    return Context(options);
  };
};

/// Starts CUDA, which is slow, while the inputs are read. It does so only if the job names it, or
/// if the sizes of the files promise a job that is worth it.
class GpuProbe {
 public:
  /// @throws BackendError as `check_named_gpu` does, if that is known at once.
  GpuProbe(const Job& job, const Backends& backends);

  /// @throws BackendError if the job names a GPU, and none can be used.
  void check_named_gpu() const;

  /// For a job that names no back end. Nothing if the GPU is the one.
  [[nodiscard]] std::optional<std::string> reason_to_avoid_gpu(const Inputs& inputs) const;

 private:
  const Job& job_;
  /// Why CUDA cannot run. Asking starts it.
  std::shared_future<std::optional<std::string>> obstacle_;
};

/// Why a job that the GPU ended with this error should start again on the CPU. Nothing if it would
/// end the same way there.
[[nodiscard]] std::optional<std::string> reason_to_leave_gpu(const Error& error);

}  // namespace tetrefine::job
