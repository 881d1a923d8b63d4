#pragma once

#include <functional>
#include <future>
#include <optional>
#include <string>

#include "inputs.hpp"
#include "options.hpp"
#include "tetrefine/context.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::app {

/// The way to the back ends. Tests give a GPU that fails.
struct Backends {
  std::function<std::optional<std::string>(Backend)> why_unavailable = tetrefine::why_unavailable;
  std::function<Context(const ContextOptions&)> start = [](const ContextOptions& options) {
    return Context(options);
  };
};

struct BackendChoice {
  Backend backend = Backend::cpu;
  /// Why `auto` passed over the GPU, if it did.
  std::string reason;
};

/// As `--backend` spells it.
[[nodiscard]] const char* name_of(Backend backend);

/// Starts CUDA, which is slow, while the inputs are read. It does so only if the options ask for
/// it, or if the sizes of the files promise a job that is worth it.
class BackendChooser {
 public:
  /// @throws BackendError as `choose` does, if that is known at once.
  BackendChooser(const Options& options, const Backends& backends);

  /// The back end that the options name, or else the faster for the job.
  /// @throws BackendError if the options name one that cannot run here.
  [[nodiscard]] BackendChoice choose(const Inputs& inputs) const;

 private:
  void check_named_backend() const;

  const Options& options_;
  /// Why CUDA cannot run. Asking starts it.
  std::shared_future<std::optional<std::string>> obstacle_;
};

/// Why a job that the GPU ended with this error should start again on the CPU. Nothing if it would
/// end the same way there.
[[nodiscard]] std::optional<std::string> reason_to_leave_gpu(const Error& error);

}  // namespace tetrefine::app
