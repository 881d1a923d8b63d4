#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "tetrefine/context.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine::app {

/// What the command line asks for.
struct Options {
  std::filesystem::path input;
  bool linear = false;
  bool tets_only = false;

  std::optional<std::filesystem::path> insert;
  std::optional<double> snap;
  bool skip_outside = false;
  std::optional<std::filesystem::path> point_map;

  std::vector<std::filesystem::path> outputs;
  std::optional<std::filesystem::path> report;
  bool diagnostics = false;

  /// Nothing for `auto`.
  std::optional<Backend> backend;
  /// 0 for one a core.
  int threads = 0;
  Nomination nomination = Nomination::priority;
};

/// Returns nothing if `--help` or `--version` was asked for, and has been printed.
/// @throws UsageError
[[nodiscard]] std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace tetrefine::app
