#pragma once

#include <optional>
#include <string>

#include "tetrefine/job.hpp"

namespace tetrefine::app {

/// Returns nothing if `--help` or `--version` was asked for, and has been printed.
/// @throws InvalidJob
[[nodiscard]] std::optional<Job> parse_flags(int argc, const char* const* argv);

/// The words, with the options that they name spelled as flags.
[[nodiscard]] std::string with_flags(const Message& message);
[[nodiscard]] std::string with_flags(const Error& error);

}  // namespace tetrefine::app
