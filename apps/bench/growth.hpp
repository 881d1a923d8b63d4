#pragma once

// How the cost of each operation grows with the size of a bad shape.

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tetrefine/context.hpp"

namespace tetrefine::bench {

struct GrowthSettings {
  /// Empty for all.
  std::vector<std::string> shapes;
  std::vector<std::string> operations;
  std::size_t size = 10'000;
};

[[nodiscard]] std::vector<std::string> shape_names();
[[nodiscard]] std::vector<std::string> operation_names();

/// Prints a line for each shape and operation, and returns the same figures. A time is the least
/// of `repeats`, each result of which is validated.
[[nodiscard]] nlohmann::ordered_json run_growth(const GrowthSettings& settings,
                                                const ContextOptions& options, int repeats);

}  // namespace tetrefine::bench
