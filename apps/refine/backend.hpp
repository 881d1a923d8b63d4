#pragma once

#include <string>

#include "inputs.hpp"
#include "options.hpp"
#include "tetrefine/context.hpp"

namespace tetrefine::app {

struct BackendChoice {
  Backend backend = Backend::cpu;
  /// Why `auto` passed over the GPU, if it did.
  std::string reason;
};

/// As `--backend` spells it.
[[nodiscard]] const char* name_of(Backend backend);

/// @throws BackendError if the options name a back end that cannot run here.
void check_backend(const Options& options);

/// The back end that the options name, or else the faster for the job.
[[nodiscard]] BackendChoice choose_backend(const Options& options, const Inputs& inputs);

}  // namespace tetrefine::app
